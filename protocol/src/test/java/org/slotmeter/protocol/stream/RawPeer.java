package org.slotmeter.protocol.stream;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.MessageLite;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.wire.HostCodec;
import org.slotmeter.protocol.wire.Wire;

/** One end of a connection, written from docs/protocol.md alone, for saying what our own classes never would. */
final class RawPeer implements AutoCloseable {
    private final Socket socket;

    RawPeer(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(60_000);
    }

    static RawPeer connect(Endpoint server) throws IOException {
        return new RawPeer(new Socket(server.host(), server.port()));
    }

    static Wire.AgentFrame hello(int oldest, int newest) {
        return Wire.AgentFrame.newBuilder()
                .setHello(Wire.Hello.newBuilder()
                        .setOldestVersion(oldest)
                        .setNewestVersion(newest)
                        .setHost(HostCodec.encode(Jobs.HOST)))
                .build();
    }

    void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Sends a message, with any further bytes inside its frame. */
    void send(MessageLite message, byte... more) throws IOException {
        byte[] body = message.toByteArray();
        write(ByteBuffer.allocate(4 + body.length + more.length)
                .putInt(body.length + more.length)
                .put(body)
                .put(more)
                .array());
    }

    /** The next frame that is not a heartbeat. */
    byte[] receive() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        return length == 0 ? receive() : in.readNBytes(length);
    }

    Wire.CollectorFrame answer() throws IOException {
        return Wire.CollectorFrame.parseFrom(receive());
    }

    void assertClosedByOtherEnd() {
        assertThatThrownBy(this::receive).isInstanceOfAny(EOFException.class, SocketException.class);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
