package org.slotmeter.agent.publish.outbox;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.slotmeter.protocol.stream.Protocol;
import org.slotmeter.protocol.wire.Wire;

/** Drops reports from batches. Their ranges stay, which is how the collector learns what was dropped. */
final class Thinning {
    private Thinning() {}

    static List<Wire.Batch> withoutRoutine(List<Wire.Batch> batches) {
        return keep(batches, Wire.Report::getEssential);
    }

    /** Drops the oldest reports, of any kind, until they add up to {@code bytes}. */
    static List<Wire.Batch> withoutOldest(List<Wire.Batch> batches, long bytes) {
        AtomicLong toDrop = new AtomicLong(bytes);
        return keep(batches, report -> toDrop.getAndAdd(-report.getSerializedSize()) <= 0);
    }

    static long bytesOf(List<Wire.Batch> batches) {
        return batches.stream().mapToLong(Wire.Batch::getSerializedSize).sum();
    }

    /** Neighbours are joined, so that a long run of dropped reports takes one range. */
    private static List<Wire.Batch> keep(List<Wire.Batch> batches, Predicate<Wire.Report> wanted) {
        List<Wire.Batch.Builder> joined = new ArrayList<>();
        int lastBytes = 0;
        for (Wire.Batch batch : batches) {
            if (joined.isEmpty()
                    || lastBytes >= Protocol.BATCH_BYTES
                    || !follows(batch, joined.get(joined.size() - 1))) {
                joined.add(batch.toBuilder().clearReports());
                lastBytes = 0;
            }
            Wire.Batch.Builder last = joined.get(joined.size() - 1).setLastSequence(batch.getLastSequence());
            for (Wire.Report report : batch.getReportsList()) {
                if (wanted.test(report)) {
                    last.addReports(report);
                    lastBytes += report.getSerializedSize();
                }
            }
        }
        return joined.stream().map(Wire.Batch.Builder::build).toList();
    }

    private static boolean follows(Wire.Batch batch, Wire.Batch.Builder previous) {
        return batch.getStream() == previous.getStream() && batch.getFirstSequence() == previous.getLastSequence() + 1;
    }
}
