package org.slotmeter.agent.kernel;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One memory cgroup, with everything below it.
 *
 * @param path as {@code /proc/PID/cgroup} gives it
 */
public record Cgroup(HostRoot root, String path, boolean unified, Path directory, Path cpuDirectory) {
    /** A job may make child cgroups. Processes in those past this count are not listed, but their memory counts. */
    private static final int MAX_CHILDREN = 1024;

    public boolean isMeasurable() {
        return !path.equals("/") && Files.isReadable(directory.resolve("memory.stat"));
    }

    public boolean contains(Cgroup other) {
        return other.directory.startsWith(directory);
    }

    public Set<Integer> pids() {
        Set<Integer> pids = new HashSet<>();
        Deque<Path> waiting = new ArrayDeque<>(List.of(directory));
        for (int visited = 0; visited < MAX_CHILDREN && !waiting.isEmpty(); visited++) {
            Path next = waiting.remove();
            requireNonNullElse(KernelFile.text(next.resolve("cgroup.procs")), "")
                    .lines()
                    .map(Counters::parse)
                    .filter(Objects::nonNull)
                    .forEach(pid -> pids.add(pid.intValue()));
            addChildren(next, waiting);
        }
        return pids;
    }

    private static void addChildren(Path parent, Deque<Path> waiting) {
        try {
            // Two links mean no subdirectory, which saves a look at some seventy files.
            if (Files.getAttribute(parent, "unix:nlink").equals(2)) {
                return;
            }
            try (DirectoryStream<Path> children =
                    Files.newDirectoryStream(parent, child -> Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS))) {
                children.forEach(waiting::add);
            }
        } catch (IOException | DirectoryIteratorException removed) {
            // A cgroup can go at any moment.
        }
    }

    /** Its directory's identity and times; null once it is gone. */
    public @Nullable BasicFileAttributes attributes() {
        try {
            return Files.readAttributes(directory, BasicFileAttributes.class);
        } catch (IOException gone) {
            return null;
        }
    }

    KernelFile open(String v2, String v1) {
        return new KernelFile(root, directory.resolve(unified ? v2 : v1));
    }

    @Nullable
    String read(String file) {
        return KernelFile.text(directory.resolve(file));
    }
}
