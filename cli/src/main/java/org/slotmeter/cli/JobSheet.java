package org.slotmeter.cli;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.StartdFigures;
import org.slotmeter.protocol.model.Text;

/** One run in full: where its memory and disk are, and what HTCondor makes of them. */
final class JobSheet {
    private final JobRecord job;
    private final PrintWriter out;

    private JobSheet(JobRecord job, PrintWriter out) {
        this.job = job;
        this.out = out;
    }

    static void print(JobRecord job, PrintWriter out) {
        JobSheet sheet = new JobSheet(job, out);
        sheet.heading();
        sheet.memory();
        sheet.parts();
        sheet.disk();
        printCorrections(job, out);
        sheet.blindSpots();
    }

    private void heading() {
        Identity id = job.identity();
        line(
                out,
                "Job " + id.id() + optional(" from ", id.schedd()) + optional(": ", id.name())
                        + optional(", owner ", id.owner()) + optional(", group ", id.group())
                        + (id.verified() ? "" : " (not confirmed by the startd)"));
        line(
                out,
                "On " + job.node() + optional(" ", id.slot()) + " since "
                        + id.startedAt().truncatedTo(ChronoUnit.SECONDS) + "; " + state(job) + "; key " + job.key());
    }

    static String state(JobRecord job) {
        Ending ending = job.ending();
        String time = duration(job.sample().runMillis());
        Long cpu = job.sample().activity().cpuMillis();
        String cpuTime = cpu == null ? "" : " (" + duration(cpu) + " of CPU)";
        if (ending == null) {
            return "running for " + time + cpuTime;
        }
        String how = ending.kind() == Ending.Kind.EXIT
                ? ending.signal() == null ? "exit status " + ending.exitCode() : "signal " + ending.signal()
                : ending.kind().label() + optional(", hold code ", ending.holdCode()) + optional(": ", ending.reason());
        return "ended after " + time + cpuTime + ", " + how;
    }

    private static String duration(long millis) {
        Duration time = Duration.ofMillis(millis);
        return time.toMinutes() == 0
                ? String.format(Locale.ROOT, "%.1f s", millis / 1000.0)
                : time.toHours() == 0
                        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
                        : time.toHours() + " h " + time.toMinutesPart() + " min";
    }

    private void memory() {
        Memory memory = job.sample().memory();
        out.println("\nMemory (source: " + memory.source().label() + ")");
        Table table = new Table().indented().rightAligned(1);
        figure(table, "used", memory.usedBytes(), "memory.used_bytes", "what the job cannot give back, each page once");
        figure(table, "  anonymous", memory.anonymousBytes(), "memory.anonymous_bytes", "heap and stacks");
        figure(table, "  shared", memory.sharedBytes(), "memory.shared_bytes", "shared memory and tmpfs");
        figure(table, "  swapped", memory.swapBytes(), "memory.swap_bytes", "");
        figure(table, "  kernel", memory.kernelBytes(), "memory.kernel_bytes", "page tables and the like");
        figure(table, "peak", memory.peakBytes(), "memory.used_bytes", spikeWarning(memory));
        figure(table, "request", memory.requestBytes(), "memory.request_bytes", "");
        if (memory.unlimited()) {
            table.row("limit", "none");
        } else {
            figure(table, "limit", memory.limitBytes(), "memory.limit_bytes", "");
        }
        figure(table, "cache", memory.cacheBytes(), "memory.cache_bytes", "reclaimable, so not in used");
        figure(
                table,
                "mapped files",
                memory.mappedFileBytes(),
                "memory.mapped_file_bytes",
                "reclaimable, but the job slows without them");
        figure(
                table,
                "RSS",
                memory.rssBytes(),
                "memory.rss_bytes",
                "summed over " + job.sample().processes()
                        + (job.sample().processes() == 1 ? " process" : " processes"));
        figure(
                table,
                "PSS",
                memory.pssBytes(),
                "memory.pss_bytes",
                memory.pssAgeMillis() == null ? "" : "read " + duration(memory.pssAgeMillis()) + " earlier");
        figure(table, "virtual", memory.virtualBytes(), "memory.virtual_bytes", "address space");
        table.print(out);
    }

    /** The kernel's high-water mark counts cached and mapped files, so only what they leave unexplained is worth a word. */
    static String spikeWarning(Memory memory) {
        long peak = Sizes.orZero(memory.peakBytes());
        long files = Math.max(Sizes.orZero(memory.cacheBytes()), Sizes.orZero(memory.mostMappedFileBytes()));
        return Sizes.orZero(memory.peakUpperBytes()) - peak - files > Math.max(16 * MIB, peak / 10)
                ? "a spike under a second may have reached " + Table.size(memory.peakUpperBytes())
                        + ", unless that was cache"
                : "";
    }

    private void figure(Table table, String name, @Nullable Long bytes, String field, String meaning) {
        table.row(
                name,
                Table.size(bytes),
                bytes == null
                        ? "unknown" + optional(": ", job.breakdown().unknown().get(field))
                        : meaning);
    }

    private void parts() {
        Breakdown breakdown = job.breakdown();
        if (!breakdown.largestProcesses().isEmpty()) {
            out.println("\nLargest processes");
            Table table = new Table("PID", "NAME", "SHARE", "RSS").indented().rightAligned(0, 2, 3);
            breakdown
                    .largestProcesses()
                    .forEach(process -> table.row(
                            process.pid(),
                            process.name(),
                            Table.size(process.usedBytes()),
                            Table.size(process.rssBytes())));
            table.print(out);
        }
        if (!breakdown.containers().isEmpty()) {
            out.println("\nContainers");
            Table table = new Table("NAME", "IMAGE", "USED", "LAYER", "EVIDENCE")
                    .indented()
                    .rightAligned(2, 3);
            breakdown
                    .containers()
                    .forEach(container -> table.row(
                            container.name(),
                            container.image(),
                            Table.size(container.usedBytes()),
                            Table.size(container.layerBytes()),
                            String.join("; ", container.evidence())));
            table.print(out);
        }
        if (!breakdown.payloads().isEmpty()) {
            out.println("\nPayloads of this pilot (unverified, and already counted above)");
            Table table = new Table("JOB", "OWNER", "SLOT", "USED").indented().rightAligned(3);
            breakdown
                    .payloads()
                    .forEach(payload ->
                            table.row(payload.id(), payload.owner(), payload.slot(), Table.size(payload.usedBytes())));
            table.print(out);
        }
    }

    private void disk() {
        Disk disk = job.sample().disk();
        out.println("\nDisk");
        Table table = new Table().indented().rightAligned(1);
        figure(table, "used", disk.usedBytes(), "disk.used_bytes", "allocated blocks, each file once");
        if (disk.usedBytes() != null) {
            table.row("  deleted", Table.size(disk.deletedBytes()), "deleted files that are still open");
            table.row("  layers", Table.size(disk.layerBytes()), "written inside containers");
            table.row("peak", Table.size(disk.peakBytes()));
            if (Sizes.orZero(disk.commonBytes()) > 0) {
                table.row(
                        "common files",
                        Table.size(disk.commonBytes()),
                        "linked in from outside scratch, so not in used");
            }
            figure(table, "request", disk.requestBytes(), "disk.request_bytes", "");
            figure(
                    table,
                    "apparent",
                    disk.apparentBytes(),
                    "disk.apparent_bytes",
                    "the lengths of " + disk.files() + " entries");
        }
        table.print(out);
    }

    static void printCorrections(JobRecord job, PrintWriter out) {
        StartdFigures figures = job.sample().htcondor();
        out.println("\nHTCondor " + (figures.origin() == Origin.OBSERVED ? "says" : "would say (modelled)"));
        Map<String, @Nullable Long> attributes = new LinkedHashMap<>();
        attributes.put("MemoryUsage", figures.memoryUsageBytes());
        attributes.put("ImageSize", figures.imageSizeBytes());
        attributes.put("DiskUsage", figures.diskUsageBytes());
        Table table = new Table().indented().rightAligned(1);
        attributes.forEach((attribute, bytes) -> {
            List<Correction> corrections = job.corrections().stream()
                    .filter(correction -> correction.attribute().equals(attribute))
                    .toList();
            if (corrections.isEmpty() && bytes != null) {
                table.row(attribute, Table.size(bytes));
            }
            for (int i = 0; i < corrections.size(); i++) {
                table.row(
                        i == 0 ? attribute : "",
                        i == 0 ? Table.size(bytes) : "",
                        corrections.get(i).cause().label() + ": "
                                + corrections.get(i).explanation());
            }
        });
        table.print(out);
    }

    private void blindSpots() {
        if (!job.breakdown().blindSpots().isEmpty()) {
            out.println("\nNot seen");
            job.breakdown().blindSpots().forEach(spot -> line(out, "  " + spot));
        }
    }

    private static String optional(String prefix, @Nullable Object value) {
        return value == null ? "" : prefix + value;
    }

    private static void line(PrintWriter out, String text) {
        out.println(Text.printable(text));
    }
}
