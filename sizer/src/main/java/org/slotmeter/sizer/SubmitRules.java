package org.slotmeter.sizer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.protocol.SlotmeterException;

/** The two files through which the schedd sizes new jobs. Each is replaced whole, and the schedd rereads them seldom. */
final class SubmitRules implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SubmitRules.class);

    /** With no sizer to watch its retries, a size must not stay in use for long. */
    private static final long LIFE_SECONDS = 2 * 3600;

    private static final long URGENT_GAP_SECONDS = 10;

    private final SizerSettings settings;
    private final Path map;
    private Map<Candidate, Size> published = Map.of();
    private long publishedAt;

    /** Fails, and leaves the schedd's configuration as it was, if this HTCondor does not run the transform as meant. */
    SubmitRules(SizerSettings settings) {
        this.settings = settings;
        Path directory = settings.stateDirectory();
        map = directory.resolve("sizes.map");
        TransformCheck.run(settings.notExempt(), directory);
        replace(map, "");
        Path file = directory.resolve("htcondor.conf");
        replace(file, Transform.configuration(map, settings.notExempt()));
        if (!Schedd.setting("JOB_TRANSFORM_NAMES").contains(Transform.NAME)) {
            LOG.warn(
                    "New jobs are not sized at submit until HTCondor's configuration has the line 'include ifexist : {}'",
                    file);
        }
    }

    /** Does nothing if the schedd has these sizes already, or was reconfigured too lately. */
    void publish(Map<Candidate, Size> sizes, long now) {
        long age = now - publishedAt;
        boolean withdraws = !sizes.keySet().containsAll(published.keySet());
        // An empty map is written at the start, so the first sizes need not wait.
        long gap = withdraws || published.isEmpty()
                ? Math.min(URGENT_GAP_SECONDS, settings.reconfigGap().toSeconds())
                : settings.reconfigGap().toSeconds();
        boolean due =
                sizes.equals(published) ? publishedAt == 0 || (!sizes.isEmpty() && age > LIFE_SECONDS / 2) : age >= gap;
        if (due) {
            Map<String, String> lines = new TreeMap<>();
            sizes.forEach((job, size) ->
                    lines.put(Transform.key(job), Transform.value(size, settings.modeOf(job), now + LIFE_SECONDS)));
            replace(
                    map,
                    lines.entrySet().stream()
                            .map(line -> "* " + line.getKey() + " " + line.getValue() + "\n")
                            .collect(Collectors.joining()));
            Schedd.reconfigure();
            published = Map.copyOf(sizes);
            publishedAt = now;
        }
    }

    /** A sizer that is stopped sizes nothing. */
    @Override
    public void close() {
        if (!published.isEmpty()) {
            replace(map, "");
            Schedd.reconfigure();
        }
    }

    /** Every user's {@code condor_submit} reads HTCondor's configuration, so the files must be open to all. */
    static void replace(Path file, String content) {
        Path next = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.deleteIfExists(next);
            Files.writeString(
                    next, content, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.setPosixFilePermissions(next, PosixFilePermissions.fromString("rw-r--r--"));
            // The schedd rereads a map only if its time differs in whole seconds.
            long second = Files.getLastModifiedTime(next).to(TimeUnit.SECONDS);
            if (Files.exists(file) && Files.getLastModifiedTime(file).to(TimeUnit.SECONDS) >= second) {
                Files.setLastModifiedTime(
                        next,
                        FileTime.from(
                                Files.getLastModifiedTime(file).toInstant().plusSeconds(1)));
            }
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw SlotmeterException.failed("cannot write " + file, failure);
        }
    }
}
