package org.slotmeter.protocol.stream;

import com.google.protobuf.MessageLite;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.ssl.NotSslRecordException;
import java.util.List;
import javax.net.ssl.SSLException;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.security.Tls;

/** Splits bytes into frames: a four-byte big-endian length, then a message. Passes each on as a {@code byte[]}. */
final class Frames extends ByteToMessageDecoder {
    private int maxBytes = Protocol.MAX_SMALL_FRAME_BYTES;
    private boolean failed;

    static ByteBuf encode(MessageLite message) {
        byte[] body = message.toByteArray();
        return Unpooled.buffer(Integer.BYTES + body.length)
                .writeInt(body.length)
                .writeBytes(body);
    }

    /** Only a peer that has proved itself may make us hold a large frame. */
    void allowLargeFrames() {
        maxBytes = Protocol.MAX_FRAME_BYTES;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (failed) {
            in.skipBytes(in.readableBytes());
            return;
        }
        if (in.readableBytes() < Integer.BYTES) {
            return;
        }
        long length = in.getUnsignedInt(in.readerIndex());
        if (length > maxBytes) {
            failed = true;
            in.skipBytes(in.readableBytes());
            throw new TooLongFrameException(
                    maxBytes == Protocol.MAX_FRAME_BYTES
                            ? "a frame of " + length + " bytes is over the limit of " + maxBytes
                            : "it does not speak the slotmeter stream, or only one side uses TLS");
        }
        if (in.readableBytes() >= Integer.BYTES + length) {
            byte[] frame = new byte[(int) length];
            in.skipBytes(Integer.BYTES).readBytes(frame);
            out.add(frame);
        }
    }

    /** Netty would only close the connection, again and again. An {@link Error} is the whole process's trouble. */
    static void passOnIfFatal(Throwable failure) {
        if (failure instanceof Error) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
        }
    }

    /** Why a connection failed, in words that quote none of the peer's bytes. */
    static String describe(Throwable failure) {
        Throwable cause =
                failure instanceof DecoderException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof NotSslRecordException) {
            return "it does not use TLS";
        }
        return cause instanceof SSLException ? "TLS failed: " + Tls.describe(cause) : SlotmeterException.reason(cause);
    }
}
