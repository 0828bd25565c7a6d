package org.slotmeter.cli.queries;

import static org.slotmeter.protocol.model.Figure.DISK_PEAK;
import static org.slotmeter.protocol.model.Figure.DISK_REQUEST;
import static org.slotmeter.protocol.model.Figure.DISK_USED;
import static org.slotmeter.protocol.model.Figure.HTCONDOR_MEMORY;
import static org.slotmeter.protocol.model.Figure.MEMORY_PEAK;
import static org.slotmeter.protocol.model.Figure.MEMORY_REQUEST;
import static org.slotmeter.protocol.model.Figure.MEMORY_USED;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.explain.Significance;
import org.slotmeter.cli.text.Csv;
import org.slotmeter.cli.text.Prose;
import org.slotmeter.cli.text.Table;
import org.slotmeter.cli.text.Terminal;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Pace;
import org.slotmeter.protocol.model.Sample;

/** Many jobs, one to a line. */
public final class JobTable {
    private JobTable() {}

    /** Columns that say nothing about these jobs are left out. */
    public static void print(List<JobRecord> jobs, PrintWriter out) {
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
        columns.put("USED", job -> Table.size(job.sample().get(MEMORY_USED)));
        columns.put(
                "PEAK",
                job -> (job.isImported() ? "*" : "") + Table.size(job.sample().get(MEMORY_PEAK)));
        columns.put("REQUEST", job -> Table.size(job.sample().get(MEMORY_REQUEST)));
        columns.put("HTCONDOR", job -> htcondorsFigure(job.sample()));
        columns.put("DISK", job -> Table.size(job.sample().get(DISK_USED)));
        columns.put("CORES", WorkSheet::coresOfRequest);
        if (jobs.stream().anyMatch(job -> !job.gpus().isEmpty())) {
            columns.put("GPU", WorkSheet::utilization);
        }
        int afterNumbers = columns.size();
        columns.put(
                "PACE",
                job -> job.pace().verdict() == Pace.Verdict.UNKNOWN
                        ? null
                        : job.pace().verdict());
        Table table = new Table(Stream.concat(columns.keySet().stream(), Stream.of("WHY THEY DIFFER"))
                        .toArray(String[]::new))
                .optional("DISK", "SLOT", "NAME", "CORES", "NODE", "OWNER", "USED", "PACE", "GPU")
                .rightAligned(IntStream.range(firstSize, afterNumbers).toArray());
        columns.put("", job -> causes(job.corrections().stream().filter(Significance::changesADecision)));
        jobs.forEach(job -> table.row(
                columns.values().stream().map(column -> column.apply(job)).toArray()));
        table.print(out);
        if (jobs.stream().anyMatch(job -> htcondorsFigure(job.sample()).startsWith("~"))) {
            Prose.print(out, "~ ", "  ", "what HTCondor's formula would give; no startd has reported a figure");
        }
        if (jobs.stream().anyMatch(JobRecord::isImported)) {
            out.println("* HTCondor's figure, imported from its history");
        }
        if (jobs.stream().anyMatch(job -> !job.identity().verified())) {
            out.println("? not confirmed by the startd");
        }
    }

    private static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : Terminal.shortened(text, 20);
    }

    private static String htcondorsFigure(Sample sample) {
        Long bytes = sample.get(HTCONDOR_MEMORY);
        return (sample.origin() == Origin.MODELLED && bytes != null ? "~" : "") + Table.size(bytes);
    }

    /** The HTCONDOR column is MemoryUsage, so the causes of the other figures say which they are. */
    private static String causes(Stream<Correction> corrections) {
        return corrections
                .map(correction -> correction.cause().label()
                        + switch (correction.attribute()) {
                            case "DiskUsage" -> " (disk)";
                            case "MemoryUsage" -> "";
                            default -> " (" + correction.attribute() + ")";
                        })
                .collect(Collectors.joining(", "));
    }

    static void printCsv(Stream<JobRecord> jobs, boolean wide, PrintWriter out) {
        Map<String, Function<JobRecord, @Nullable Object>> columns = new LinkedHashMap<>();
        columns.put("key", JobRecord::key);
        columns.put("id", job -> job.identity().id());
        columns.put("schedd", job -> job.identity().schedd());
        columns.put("verified", job -> job.identity().verified());
        columns.put("owner", job -> job.identity().owner());
        columns.put("group", job -> job.identity().group());
        columns.put("name", job -> job.identity().name());
        columns.put("batch_name", job -> job.identity().batchName());
        columns.put("node", JobRecord::node);
        columns.put("slot", job -> job.identity().slot());
        columns.put("state", JobRecord::state);
        columns.put("ending", job -> job.ending() == null ? null : job.ending().kind());
        columns.put("started_at", job -> job.identity().startedAt());
        columns.put("run_seconds", job -> job.sample().runMillis() / 1000);
        columns.put("used_bytes", job -> job.sample().get(MEMORY_USED));
        columns.put("peak_bytes", job -> job.sample().get(MEMORY_PEAK));
        columns.put("request_bytes", job -> job.sample().get(MEMORY_REQUEST));
        columns.put("htcondor_bytes", job -> job.sample().get(HTCONDOR_MEMORY));
        columns.put("htcondor_origin", job -> job.sample().origin());
        columns.put("disk_used_bytes", job -> job.sample().get(DISK_USED));
        columns.put("disk_peak_bytes", job -> job.sample().get(DISK_PEAK));
        columns.put("disk_request_bytes", job -> job.sample().get(DISK_REQUEST));
        columns.put("causes", job -> causes(job.corrections().stream()));
        columns.put(
                "ended_at", job -> job.ending() == null ? null : job.ending().at());
        columns.put(
                "exit_code", job -> job.ending() == null ? null : job.ending().exitCode());
        columns.put("signal", job -> job.ending() == null ? null : job.ending().signal());
        columns.put("reason", job -> job.ending() == null ? null : job.ending().reason());
        columns.put("source", job -> job.sample().source());
        if (wide) {
            for (Figure figure : List.of(
                    Figure.CORES_USED,
                    Figure.REQUEST_CORES,
                    Figure.CPU_USER,
                    Figure.CPU_SYSTEM,
                    Figure.IO_READ,
                    Figure.IO_WRITTEN,
                    Figure.GPU_REQUEST,
                    Figure.GPU_TIME)) {
                columns.put(
                        figure.path().replace('.', '_'),
                        job -> figure.unit().isDecimal()
                                ? (Object) job.sample().decimal(figure)
                                : job.sample().get(figure));
            }
            columns.put("pace", job -> job.pace().verdict());
        }
        Csv csv = new Csv(out);
        csv.row(columns.keySet().toArray());
        jobs.forEach(job -> csv.row(
                columns.values().stream().map(column -> column.apply(job)).toArray()));
    }
}
