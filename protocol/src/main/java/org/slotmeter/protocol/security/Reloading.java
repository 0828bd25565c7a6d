package org.slotmeter.protocol.security;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.SlotmeterException;

/** A value made from files, made again when they change. Files that cannot be used leave the old value in force. */
public final class Reloading<T> implements Supplier<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Reloading.class);
    private static final long CHECK_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<Path> files;
    private final Supplier<T> load;
    private T value;
    private List<String> versions;
    private String refusal = "";
    private long checkedAt = System.nanoTime();

    /** Loads the value now, so that a bad file stops a daemon at its start. */
    public Reloading(List<Path> files, Supplier<T> load) {
        this.files = List.copyOf(files);
        this.load = load;
        this.versions = versionsOf(files);
        this.value = load.get();
    }

    @Override
    public synchronized T get() {
        if (System.nanoTime() - checkedAt >= CHECK_EVERY_NANOS) {
            checkedAt = System.nanoTime();
            List<String> current = versionsOf(files);
            if (!current.equals(versions)) {
                reload(current);
            }
        }
        return value;
    }

    /** Files that were refused are tried again, since a certificate can become valid without changing. */
    private void reload(List<String> current) {
        try {
            value = load.get();
            versions = current;
            refusal = "";
            LOG.info("Reloaded {}", files);
        } catch (SlotmeterException e) {
            if (!refusal.equals(current + e.getMessage())) {
                refusal = current + e.getMessage();
                LOG.warn("Keeping the credentials loaded earlier: {}", e.getMessage());
            }
        }
    }

    private static List<String> versionsOf(List<Path> files) {
        return files.stream().map(Reloading::versionOf).toList();
    }

    /** The change time also moves when a file's owner or mode is put right. */
    private static String versionOf(Path file) {
        try {
            return new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime")).toString();
        } catch (IOException e) {
            return "unreadable";
        }
    }
}
