package org.slotmeter.cli;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.StartdFigures;

/** Many jobs, one to a line. */
final class JobTable {
    private JobTable() {}

    /** Columns that say nothing about these jobs are left out. */
    static void print(List<JobRecord> jobs, PrintWriter out) {
        boolean manyNodes = jobs.stream().map(JobRecord::node).distinct().count() > 1;
        boolean someEnded = jobs.stream().anyMatch(job -> job.ending() != null);
        Map<String, Function<JobRecord, @Nullable Object>> columns = new LinkedHashMap<>();
        columns.put("JOB", job -> job.identity().id() + (job.identity().verified() ? "" : "?"));
        columns.put("NAME", job -> shortened(job.identity().name()));
        columns.put("OWNER", job -> shortened(job.identity().owner()));
        if (manyNodes) {
            columns.put("NODE", JobRecord::node);
        }
        columns.put("SLOT", job -> job.identity().slot());
        if (someEnded) {
            columns.put(
                    "STATE",
                    job -> job.ending() == null ? job.state() : job.ending().kind());
        }
        int firstSize = columns.size();
        columns.put("USED", job -> Table.size(job.sample().memory().usedBytes()));
        columns.put("PEAK", job -> Table.size(job.sample().memory().peakBytes()));
        columns.put("REQUEST", job -> Table.size(job.sample().memory().requestBytes()));
        columns.put("HTCONDOR", job -> htcondorsFigure(job.sample().htcondor()));
        columns.put("DISK", job -> Table.size(job.sample().disk().usedBytes()));
        Table table = new Table(Stream.concat(columns.keySet().stream(), Stream.of("WHY THEY DIFFER"))
                        .toArray(String[]::new))
                .optional("DISK", "SLOT", "NAME", "NODE", "OWNER", "USED")
                .rightAligned(IntStream.range(firstSize, columns.size()).toArray());
        columns.put("", job -> causes(job.corrections().stream().filter(JobTable::changesADecision)));
        jobs.forEach(job -> table.row(
                columns.values().stream().map(column -> column.apply(job)).toArray()));
        table.print(out);
        if (jobs.stream()
                .anyMatch(job -> htcondorsFigure(job.sample().htcondor()).startsWith("~"))) {
            Prose.print(out, "~ ", "  ", "what HTCondor's formula would give; no startd has reported a figure");
        }
        if (jobs.stream().anyMatch(job -> !job.identity().verified())) {
            out.println("? not confirmed by the startd");
        }
    }

    private static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : Terminal.shortened(text, 20);
    }

    private static String htcondorsFigure(StartdFigures figures) {
        return (figures.origin() == Origin.MODELLED && figures.memoryUsageBytes() != null ? "~" : "")
                + Table.size(figures.memoryUsageBytes());
    }

    /** Nearly every program maps more than it uses, and no request should follow that. */
    static boolean changesADecision(Correction correction) {
        return correction.cause() != Cause.VIRTUAL_SIZE;
    }

    /** The HTCONDOR column is MemoryUsage, so the causes of the other figures say which they are. */
    private static String causes(Stream<Correction> corrections) {
        return corrections
                .map(correction -> correction.cause().label()
                        + switch (correction.attribute()) {
                            case "DiskUsage" -> " (disk)";
                            case "ImageSize" -> " (ImageSize)";
                            default -> "";
                        })
                .collect(Collectors.joining(", "));
    }

    static void printCsv(Stream<JobRecord> jobs, PrintWriter out) {
        Csv csv = new Csv(out);
        csv.row(
                "key",
                "id",
                "schedd",
                "verified",
                "owner",
                "group",
                "name",
                "batch_name",
                "node",
                "slot",
                "state",
                "ending",
                "started_at",
                "run_seconds",
                "used_bytes",
                "peak_bytes",
                "request_bytes",
                "htcondor_bytes",
                "htcondor_origin",
                "disk_used_bytes",
                "disk_peak_bytes",
                "disk_request_bytes",
                "causes");
        jobs.forEach(job -> {
            Identity id = job.identity();
            Sample sample = job.sample();
            csv.row(
                    job.key(),
                    id.id(),
                    id.schedd(),
                    id.verified(),
                    id.owner(),
                    id.group(),
                    id.name(),
                    id.batchName(),
                    job.node(),
                    id.slot(),
                    job.state(),
                    job.ending() == null ? null : job.ending().kind(),
                    id.startedAt(),
                    sample.runMillis() / 1000,
                    sample.memory().usedBytes(),
                    sample.memory().peakBytes(),
                    sample.memory().requestBytes(),
                    sample.htcondor().memoryUsageBytes(),
                    sample.htcondor().origin(),
                    sample.disk().usedBytes(),
                    sample.disk().peakBytes(),
                    sample.disk().requestBytes(),
                    causes(job.corrections().stream()));
        });
    }
}
