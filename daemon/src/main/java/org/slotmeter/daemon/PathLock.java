package org.slotmeter.daemon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lock file that keeps a second daemon away, even after it has been removed from under the first. */
public final class PathLock implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PathLock.class);
    private static final Pattern HOLDER = Pattern.compile("POSIX +ADVISORY +WRITE +(\\d+) ");

    /** Those of this process. Opening one of them again, even to find it taken, would release it at the close. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private FileChannel channel;
    private Object identity;

    private PathLock(Path path, FileChannel channel) throws IOException {
        this.path = path;
        this.channel = channel;
        this.identity = identityOf(path);
    }

    /** Empty if another holds it. Its directory must exist. */
    public static Optional<PathLock> tryTake(Path file) throws IOException {
        Path path =
                requireNonNull(file.toAbsolutePath().getParent()).toRealPath().resolve(file.getFileName());
        if (!HELD.add(path)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        try {
            channel = isHeldThoughRemoved(path) ? null : tryLock(path);
            return channel == null ? Optional.empty() : Optional.of(new PathLock(path, channel));
        } finally {
            if (channel == null) {
                HELD.remove(path);
            }
        }
    }

    /** Locks the file anew if it has been moved or removed. Returns false if another has taken it meanwhile. */
    public synchronized boolean renew() throws IOException {
        if (!channel.isOpen() || (Files.exists(path) && identityOf(path).equals(identity))) {
            return channel.isOpen();
        }
        FileChannel renewed = tryLock(path);
        if (renewed != null) {
            channel.close();
            channel = renewed;
            identity = identityOf(path);
        }
        return renewed != null;
    }

    private static @Nullable FileChannel tryLock(Path path) throws IOException {
        FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        boolean held = false;
        try {
            held = channel.tryLock() != null;
        } finally {
            if (!held) {
                channel.close();
            }
        }
        return held ? channel : null;
    }

    private static Object identityOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    /** Only this user's processes count, or any job could keep the daemon from starting. */
    private static boolean isHeldThoughRemoved(Path path) {
        try {
            return HOLDER.matcher(Files.readString(Path.of("/proc/locks")))
                    .results()
                    .map(holder -> Long.parseLong(holder.group(1)))
                    .distinct()
                    .filter(pid -> realUid("/proc/" + pid).equals(realUid("/proc/self")))
                    .anyMatch(pid -> hasOpen(pid, path + " (deleted)"));
        } catch (IOException noProc) {
            return false;
        }
    }

    private static Optional<String> realUid(String process) {
        try (Stream<String> lines = Files.lines(Path.of(process, "status"), ISO_8859_1)) {
            return lines.filter(line -> line.startsWith("Uid:"))
                    .map(line -> line.split("\t", 3)[1])
                    .findFirst();
        } catch (IOException | UncheckedIOException gone) {
            return Optional.empty();
        }
    }

    private static boolean hasOpen(long pid, String name) {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
            for (Path descriptor : descriptors) {
                if (targetOf(descriptor).equals(name)) {
                    return true;
                }
            }
        } catch (IOException | DirectoryIteratorException closedToUs) {
            LOG.debug("Cannot see which files process {} has open", pid);
        }
        return false;
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException justClosed) {
            return "";
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (channel.isOpen()) {
                channel.close();
                HELD.remove(path);
            }
        } catch (IOException e) {
            LOG.debug("Cannot release {}", path, e);
        }
    }
}
