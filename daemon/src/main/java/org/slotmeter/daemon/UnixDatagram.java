package org.slotmeter.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A datagram to a Unix socket, which Java's own channels cannot send. */
final class UnixDatagram {
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM_CLOEXEC = 2 | 0x80000;
    private static final int MSG_DONTWAIT = 0x40;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private UnixDatagram() {}

    private static native int socket(int domain, int type, int protocol) throws LastErrorException;

    private static native long sendto(
            int socket, byte[] message, long length, int flags, byte[] address, int addressLength)
            throws LastErrorException;

    private static native int close(int socket);

    /** A name that starts with {@code @} is abstract. */
    static void send(String name, String text) {
        byte[] path = name.replaceFirst("^@", "\0").getBytes(UTF_8);
        byte[] address = ByteBuffer.allocate(2 + path.length)
                .order(ByteOrder.nativeOrder())
                .putShort((short) AF_UNIX)
                .put(path)
                .array();
        byte[] message = text.getBytes(UTF_8);
        int socket = socket(AF_UNIX, SOCK_DGRAM_CLOEXEC, 0);
        try {
            sendto(socket, message, message.length, MSG_DONTWAIT, address, address.length);
        } finally {
            close(socket);
        }
    }
}
