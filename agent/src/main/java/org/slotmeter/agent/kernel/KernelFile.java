package org.slotmeter.agent.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A small kernel file that is read again and again through one descriptor. It reads as null once it is gone. */
public final class KernelFile implements AutoCloseable {
    private static final int MAX_REPEATED_BYTES = 16 * 1024;
    private static final int FIRST_READ_BYTES = 2048;
    private static final int MAX_BYTES = 4 * 1024 * 1024;
    private static final int MAX_DIGITS = 18;

    /** Further files are opened for each read. Each that stays open holds a page of kernel memory. */
    private static final Semaphore DESCRIPTORS = new Semaphore(descriptorsToSpare());

    private static final ThreadLocal<ByteBuffer> BUFFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(MAX_REPEATED_BYTES));

    private final Path path;
    private @Nullable FileChannel channel;

    KernelFile(HostRoot root, Path path) {
        this(path, root.isLive());
    }

    /** Takes one that is opened for each read unless it {@code staysOpen}. */
    KernelFile(Path path, boolean staysOpen) {
        this.path = path;
        if (staysOpen && DESCRIPTORS.tryAcquire()) {
            try {
                channel = FileChannel.open(path);
            } catch (IOException absent) {
                DESCRIPTORS.release();
            }
        }
    }

    private static int descriptorsToSpare() {
        Matcher limit = Pattern.compile("Max open files +(\\d{1,18})")
                .matcher(requireNonNullElse(text(Path.of("/proc/self/limits")), ""));
        return (int) Math.min(8192, Math.max(0, (limit.find() ? Long.parseLong(limit.group(1)) : 1024) - 600));
    }

    /** Fills the start of a buffer, so that nothing is allocated. Returns how much; 0 if it is gone. */
    int readInto(byte[] content) {
        try {
            if (channel == null) {
                try (InputStream in = new FileInputStream(path.toFile())) {
                    return Math.max(0, in.read(content));
                }
            }
            ByteBuffer buffer = read(channel);
            int length = Math.min(buffer.remaining(), content.length);
            buffer.get(0, content, 0, length);
            return length;
        } catch (IOException gone) {
            return 0;
        }
    }

    public @Nullable String text() {
        if (channel == null) {
            return text(path);
        }
        try {
            ByteBuffer buffer = read(channel);
            byte[] content = new byte[buffer.remaining()];
            buffer.get(content);
            return decode(content);
        } catch (IOException gone) {
            return null;
        }
    }

    private static ByteBuffer read(FileChannel open) throws IOException {
        ByteBuffer buffer = BUFFER.get().clear();
        open.read(buffer, 0);
        return buffer.flip();
    }

    /** The first numbers in it, whatever stands between them; null if it has too few, or one that cannot be a count. */
    long @Nullable [] numbers(int count) {
        byte[] content = TrackedProcess.LINE.get();
        int length = readInto(content);
        long[] numbers = new long[count];
        int found = 0;
        for (int at = 0, digits = 0; at < length && found < count; at++) {
            if (content[at] >= '0' && content[at] <= '9') {
                numbers[found] = numbers[found] * 10 + content[at] - '0';
                if (++digits > MAX_DIGITS) {
                    return null;
                }
            } else if (digits > 0) {
                digits = 0;
                found++;
            }
        }
        return found == count ? numbers : null;
    }

    /** The file's one counter, or null if it is gone, unlimited or no size. */
    public @Nullable Long number() {
        return Counters.parse(text());
    }

    static byte @Nullable [] bytes(Path path) {
        try (InputStream in = new FileInputStream(path.toFile())) {
            byte[] content = new byte[FIRST_READ_BYTES];
            int length = 0;
            for (int read; length < MAX_BYTES && (read = in.read(content, length, content.length - length)) > 0; ) {
                length += read;
                content = length == content.length ? Arrays.copyOf(content, length * 2) : content;
            }
            return Arrays.copyOf(content, length);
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
