package org.slotmeter.agent.publish.outbox;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.SlotmeterException;

/**
 * Keeps the checkpoint in two files that are overwritten in turn. A torn write leaves the other one whole, and
 * because their blocks are allocated in advance, a full disk does not stop them.
 */
final class CheckpointFiles {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointFiles.class);
    private static final int ZEROS_AT_ONCE = 64 * 1024;

    private final Path directory;
    private final int spareBytes;
    private long generation;

    /** Once the disk is full, a checkpoint can still grow by {@code spareBytes}. */
    CheckpointFiles(Path directory, int spareBytes) {
        this.directory = directory;
        this.spareBytes = spareBytes;
    }

    /** The newest whole checkpoint, or an empty one. */
    Saved.Checkpoint load() throws IOException {
        Saved.Checkpoint newest = Saved.Checkpoint.getDefaultInstance();
        for (Path path : List.of(slot(0), slot(1))) {
            if (!Files.exists(path)) {
                continue;
            }
            try (RecordFile file = RecordFile.open(path)) {
                Optional<RecordFile.Entry> entry =
                        file.hasHeader() ? file.read(RecordFile.HEADER_BYTES) : Optional.empty();
                Optional<Saved.Checkpoint> saved = entry.flatMap(found -> found.message(Saved.Checkpoint.parser()));
                if (saved.isEmpty()) {
                    LOG.warn("Ignoring {}, which is torn or corrupt", path);
                } else if (entry.get().tag() > generation) {
                    newest = saved.get();
                    generation = entry.get().tag();
                }
            }
        }
        return newest;
    }

    void save(Saved.Checkpoint checkpoint) throws IOException {
        byte[] record = RecordFile.record(generation + 1, checkpoint);
        byte[] content = ByteBuffer.allocate(RecordFile.HEADER_BYTES + record.length)
                .put(RecordFile.header())
                .put(record)
                .array();
        try (RecordFile file = RecordFile.create(slot(generation + 1))) {
            file.write(0, content);
            generation++;
            if (file.size() < content.length + spareBytes / 2) {
                reserve(file, (long) content.length + spareBytes);
            }
        }
    }

    private void reserve(RecordFile file, long size) {
        try {
            while (file.size() < size) {
                file.write(file.size(), new byte[ZEROS_AT_ONCE]);
            }
            RecordFile.syncDirectory(directory);
        } catch (IOException e) {
            LOG.debug("No room to spare for the checkpoint: {}", SlotmeterException.reason(e));
        }
    }

    private Path slot(long ofGeneration) {
        return directory.resolve("checkpoint." + ofGeneration % 2);
    }
}
