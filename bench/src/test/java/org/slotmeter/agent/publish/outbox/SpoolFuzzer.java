package org.slotmeter.agent.publish.outbox;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.stream.BatchSource;
import org.slotmeter.protocol.stream.ReportEncoder;
import org.slotmeter.protocol.wire.Wire;

/** Whatever a segment holds, the spool opens, gives out what is sound, and then still works. */
public final class SpoolFuzzer {
    private static final Wire.Batch FRESH = new ReportEncoder("node7", 2)
            .encode(List.of(Wire.Job.newBuilder().setKey("fresh").build()))
            .get(0);

    private SpoolFuzzer() {}

    public static byte[] segmentOf(List<Wire.Batch> batches) {
        ByteArrayOutputStream segment = new ByteArrayOutputStream();
        segment.writeBytes(RecordFile.header());
        batches.forEach(batch -> segment.writeBytes(
                RecordFile.record(ReportCount.of(List.of(batch)).toTag(), batch)));
        return segment.toByteArray();
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        outcomeOf(input);
    }

    public static String outcomeOf(byte[] input) throws IOException {
        Path directory = Files.createTempDirectory("spool");
        try {
            Files.write(directory.resolve("0000000000000001.spool"), input);
            Files.write(directory.resolve("checkpoint.0"), input);
            new CheckpointFiles(directory, 0).load();
            LossCounts losses = new LossCounts(Saved.Checkpoint.getDefaultInstance());
            int batches = drain(Spool.open(directory, OutboxConfig.MIN_SPOOL_BYTES, losses, List.of(FRESH)));
            return (batches - 1) + " batches, " + losses.corruptTails() + " corrupt tails";
        } catch (SlotmeterException fromANewerRelease) {
            return "refused: " + fromANewerRelease.getMessage();
        } finally {
            for (File file : directory.toFile().listFiles()) {
                Files.delete(file.toPath());
            }
            Files.delete(directory);
        }
    }

    private static int drain(Spool spool) {
        int batches = 0;
        Wire.Batch last = null;
        for (Optional<BatchSource.Outgoing> next = spool.next(); next.isPresent(); next = spool.next()) {
            last = next.get().batch();
            batches++;
            next.get().acknowledged().run();
        }
        if (!FRESH.equals(last)) {
            throw new AssertionError("a new report is stuck behind the damage");
        }
        return batches;
    }
}
