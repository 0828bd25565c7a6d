package org.slotmeter.agent.publish;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.work.Workers;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;

/** A file that is replaced whole, off the sampling thread. If the disk is slow, only the latest content is written. */
final class LatestFile implements AutoCloseable {
    private final Path path;
    private final boolean forAllToRead;
    private final ThrottledLog failures = new ThrottledLog(LatestFile.class);
    private final AtomicReference<@Nullable Supplier<byte[]>> waiting = new AtomicReference<>();
    private final ThreadPoolExecutor writer = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            work -> Workers.daemon("write", work),
            new ThreadPoolExecutor.DiscardPolicy());

    LatestFile(Path path, boolean forAllToRead) {
        this.path = path.toAbsolutePath();
        this.forAllToRead = forAllToRead;
    }

    void replace(Supplier<byte[]> content) {
        if (waiting.getAndSet(content) == null) {
            writer.execute(this::write);
        }
    }

    private void write() {
        byte[] content = requireNonNull(waiting.getAndSet(null)).get();
        Path next = path.resolveSibling(path.getFileName() + ".next");
        try {
            Path directory = requireNonNull(path.getParent());
            if (!Files.isDirectory(directory)) {
                permit(Files.createDirectory(directory), "rwxr-xr-x");
            }
            Files.deleteIfExists(next);
            permit(Files.write(next, content, StandardOpenOption.CREATE_NEW), "rw-r--r--");
            Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            failures.warn("Cannot write " + path + ": " + SlotmeterException.reason(failure));
        }
    }

    private void permit(Path file, String permissions) throws IOException {
        if (forAllToRead) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
        }
    }

    @Override
    public void close() {
        writer.shutdown();
        try {
            writer.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
    }
}
