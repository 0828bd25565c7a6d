package org.slotmeter.protocol.stream;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.wire.Wire;

/** Numbers the reports of one stream, and leaves out of each the parts that the collector already has. */
public final class ReportEncoder {
    /** How often a job is described in full, which also mends whatever a dropped report left out. */
    private static final long REFRESH_MILLIS = TimeUnit.MINUTES.toMillis(10);

    /** A move of {@code used} by a quarter and this much makes the breakdown's numbers misleading. */
    private static final long NOTABLE_BYTES = 16 * Sizes.MIB;

    private static final class Known {
        Wire.Job parts = Wire.Job.getDefaultInstance();
        long describedAtRunMillis;
        long usedAtBreakdown;
        int audience;
    }

    private final String node;
    private final long stream;
    private final Map<String, Known> jobs = new HashMap<>();
    private final AtomicInteger audience = new AtomicInteger();
    private long sequence;

    /** @param stream a number that this node has never used: draw it from {@link SecureRandom} */
    public ReportEncoder(String node, long stream) {
        this.node = node;
        this.stream = stream;
    }

    /** Describes every job in full once more, for a collector that may have a new store. Any thread may call it. */
    public void describeAgain() {
        audience.incrementAndGet();
    }

    /** Takes messages with every part, from {@link JobCodec#encode}. */
    public List<Wire.Batch> encode(List<Wire.Job> round) {
        return inBatches(round, this::report);
    }

    public List<Wire.Batch> encodeAlerts(List<Wire.Alert> alerts) {
        return inBatches(
                alerts,
                alert -> Wire.Report.newBuilder()
                        .setSequence(++sequence)
                        .setEssential(true)
                        .setAlert(alert)
                        .build());
    }

    private <T> List<Wire.Batch> inBatches(List<T> round, Function<T, Wire.Report> toReport) {
        List<Wire.Batch> batches = new ArrayList<>();
        List<Wire.Report> reports = new ArrayList<>();
        int bytes = 0;
        for (int i = 0; i < round.size(); i++) {
            Wire.Report report = toReport.apply(round.get(i));
            reports.add(report);
            bytes += report.getSerializedSize();
            if (bytes >= Protocol.BATCH_BYTES || i == round.size() - 1) {
                batches.add(Wire.Batch.newBuilder()
                        .setNode(node)
                        .setStream(stream)
                        .setFirstSequence(reports.get(0).getSequence())
                        .setLastSequence(sequence)
                        .addAllReports(reports)
                        .build());
                reports.clear();
                bytes = 0;
            }
        }
        return batches;
    }

    private Wire.Report report(Wire.Job job) {
        Wire.Report.Builder report = Wire.Report.newBuilder().setSequence(++sequence);
        if (job.hasEnding()) {
            jobs.remove(job.getKey());
            return report.setEssential(true).setJob(job).build();
        }
        Known known = jobs.computeIfAbsent(job.getKey(), key -> new Known());
        Wire.Job before = known.parts;
        known.parts = job;
        long runMillis = job.getSample().getRunMillis();
        long used = job.getSample().getUsed();
        boolean introduces = !before.hasIdentity() || !before.getIdentity().equals(job.getIdentity());
        if (introduces
                || known.audience != audience.get()
                || runMillis - known.describedAtRunMillis >= REFRESH_MILLIS) {
            known.audience = audience.get();
            known.describedAtRunMillis = runMillis;
            known.usedAtBreakdown = used;
            return report.setEssential(introduces).setJob(job).build();
        }
        Wire.Job.Builder changes = job.toBuilder().clearIdentity();
        if (before.getCorrections().equals(job.getCorrections())) {
            changes.clearCorrections();
        }
        if (before.getPace().equals(job.getPace())) {
            changes.clearPace();
        }
        if (before.getGpus().equals(job.getGpus())) {
            changes.clearGpus();
        }
        boolean moved = Math.abs(used - known.usedAtBreakdown) > Math.max(NOTABLE_BYTES, known.usedAtBreakdown / 4);
        if (moved || !sameStructure(before.getBreakdown(), job.getBreakdown())) {
            known.usedAtBreakdown = used;
        } else {
            changes.clearBreakdown();
        }
        return report.setJob(changes).build();
    }

    private static boolean sameStructure(Wire.Breakdown before, Wire.Breakdown after) {
        return before.equals(after) || structureOf(before).equals(structureOf(after));
    }

    /** Its members without their sizes, or the order that sizes give them. */
    private static Set<Object> structureOf(Wire.Breakdown breakdown) {
        Set<Object> members = new HashSet<>(breakdown.getBlindSpotsList());
        members.add(breakdown.getUnknownMap());
        breakdown
                .getLargestProcessesList()
                .forEach(process -> members.add(List.of(process.getPid(), process.getName())));
        breakdown
                .getContainersList()
                .forEach(container -> members.add(
                        container.toBuilder().clearUsedBytes().clearLayerBytes().build()));
        breakdown
                .getPayloadsList()
                .forEach(payload ->
                        members.add(payload.toBuilder().clearUsedBytes().build()));
        return members;
    }
}
