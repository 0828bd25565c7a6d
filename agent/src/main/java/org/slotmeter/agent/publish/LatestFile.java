package org.slotmeter.agent.publish;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.daemon.Lifecycle;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;

/** A file that is replaced whole, off the sampling thread. If the disk is slow, only the latest content is written. */
final class LatestFile {
    private final Path path;
    private final boolean forAllToRead;
    private final ThrottledLog failures = new ThrottledLog(LatestFile.class);
    private final AtomicReference<@Nullable Supplier<byte[]>> waiting = new AtomicReference<>();
    private final Executor writer;

    LatestFile(Path path, boolean forAllToRead, Lifecycle owner) {
        this.writer = owner.pool("write", 1, Duration.ofSeconds(2));
        this.path = path.toAbsolutePath();
        this.forAllToRead = forAllToRead;
    }

    void replace(Supplier<byte[]> content) {
        if (waiting.getAndSet(content) == null) {
            CompletableFuture<Path> unused = Lifecycle.submit(writer, this::write);
        }
    }

    private Path write() {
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
        return path;
    }

    private void permit(Path file, String permissions) throws IOException {
        if (forAllToRead) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
        }
    }
}
