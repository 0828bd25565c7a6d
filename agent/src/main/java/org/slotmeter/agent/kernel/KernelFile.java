package org.slotmeter.agent.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A small kernel file that is read again and again through one descriptor. It reads as null once it is gone. */
public final class KernelFile implements AutoCloseable {
    private static final int MAX_REPEATED_BYTES = 16 * 1024;
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    /** Leaves room under the lowest hard limit in use, 4096. Further files are opened for each read. */
    private static final Semaphore DESCRIPTORS = new Semaphore(3500);

    private static final ThreadLocal<ByteBuffer> BUFFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(MAX_REPEATED_BYTES));

    private final Path path;
    private @Nullable FileChannel channel;

    KernelFile(HostRoot root, Path path) {
        this.path = path;
        if (root.isLive() && DESCRIPTORS.tryAcquire()) {
            try {
                channel = FileChannel.open(path);
            } catch (IOException absent) {
                DESCRIPTORS.release();
            }
        }
    }

    byte @Nullable [] bytes() {
        if (channel == null) {
            return bytes(path);
        }
        try {
            ByteBuffer buffer = BUFFER.get().clear();
            channel.read(buffer, 0);
            byte[] content = new byte[buffer.flip().remaining()];
            buffer.get(content);
            return content;
        } catch (IOException gone) {
            return null;
        }
    }

    public @Nullable String text() {
        return decode(bytes());
    }

    /** The file's one counter, or null if it is gone, unlimited or no size. */
    public @Nullable Long number() {
        return Counters.parse(text());
    }

    static byte @Nullable [] bytes(Path path) {
        try (InputStream in = new FileInputStream(path.toFile())) {
            return in.readNBytes(MAX_BYTES);
        } catch (IOException gone) {
            return null;
        }
    }

    /** Reads a file once. Null if it is absent or cannot be read. */
    public static @Nullable String text(Path path) {
        return decode(bytes(path));
    }

    private static @Nullable String decode(byte @Nullable [] content) {
        return content == null ? null : new String(content, UTF_8);
    }

    @Override
    public void close() {
        FileChannel open = channel;
        channel = null;
        if (open != null) {
            DESCRIPTORS.release();
            try {
                open.close();
            } catch (IOException ignored) {
                // Nothing was written, so nothing is lost.
            }
        }
    }
}
