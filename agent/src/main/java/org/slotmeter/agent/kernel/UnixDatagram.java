package org.slotmeter.agent.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;

/** A datagram to a Unix socket, which Java's own channels cannot send. */
public final class UnixDatagram {
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM_CLOEXEC = 2 | 0x80000;
    private static final int MSG_DONTWAIT = 0x40;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private UnixDatagram() {}

    private static native int socket(int domain, int type, int protocol);

    private static native long sendto(
            int socket, byte[] message, long length, int flags, byte[] address, int addressLength);

    /** A name that starts with {@code @} is abstract. */
    public static void send(String name, String text) throws IOException {
        byte[] path = name.replaceFirst("^@", "\0").getBytes(UTF_8);
        byte[] address = Syscalls.fields(new byte[2 + path.length])
                .putShort((short) AF_UNIX)
                .put(path)
                .array();
        byte[] message = text.getBytes(UTF_8);
        int socket = (int) Syscalls.checked(socket(AF_UNIX, SOCK_DGRAM_CLOEXEC, 0));
        try {
            Syscalls.checked(sendto(socket, message, message.length, MSG_DONTWAIT, address, address.length));
        } finally {
            Syscalls.close(socket);
        }
    }
}
