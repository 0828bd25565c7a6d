package org.slotmeter.htcondor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotmeter.protocol.model.Sizes.GIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.slotmeter.htcondor.explain.Explainer;
import org.slotmeter.htcondor.explain.Explanation;
import org.slotmeter.htcondor.history.Archive;
import org.slotmeter.htcondor.history.Job;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.StartdFigures;

/** Files for tests: those in the resources, and logs and ads made to order. */
public final class Samples {
    private Samples() {}

    public static String resource(String name) {
        try {
            return Files.readString(Path.of("src/test/resources", name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Archive archive(String... files) {
        Archive archive = new Archive();
        for (String file : files) {
            try {
                archive.read("fit.log", new ByteArrayInputStream(file.getBytes(UTF_8)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return archive;
    }

    public static List<Job> jobs(Archive archive) {
        List<Job> jobs = new ArrayList<>();
        archive.forEachJob(jobs::add);
        return jobs;
    }

    public static List<Explanation> explain(String... files) {
        Archive archive = archive(files);
        return jobs(archive).stream()
                .map(new Explainer(archive.slots())::explain)
                .toList();
    }

    /** Attributes are parted by semicolons. */
    public static String jobAd(int cluster, String attributes) {
        return ad("MyType = \"Job\"; ClusterId = " + cluster + "; ProcId = 0; " + attributes);
    }

    public static String slotAd(String name, String attributes) {
        return ad("MyType = \"Machine\"; Name = \"" + name + "\"; " + attributes);
    }

    private static String ad(String attributes) {
        return attributes.replace("; ", "\n") + "\n\n";
    }

    public static String submitted(int cluster) {
        return event(0, cluster, 0, "Job submitted from host: <192.0.2.1:9618>");
    }

    /** An hour's run from the given hour, which ends well. */
    public static String finished(int cluster, int hour, long usedMib, long requestMib) {
        return started(cluster, hour, usedMib, requestMib)
                + event(5, cluster, hour + 1, """
                Job terminated.
                \t(1) Normal termination (return value 0)
                \tPartitionable Resources :    Usage  Request Allocated
                \t   Disk (KB)            :     5000    10240     11264
                \t   Memory (MB)          : %8d %8d %9d""".formatted(usedMib, requestMib, requestMib));
    }

    public static String killed(int cluster, int hour, long seenMib, long limitMib) {
        return started(cluster, hour, seenMib, limitMib) + event(12, cluster, hour + 1, """
                Job was held.
                \tError from slot1_1@node7: Job has gone over cgroup memory limit of %d megabytes.
                \tCode 34 Subcode 0""".formatted(limitMib));
    }

    public static String started(int cluster, int hour, long usedMib, long slotMib) {
        return event(1, cluster, hour, "Job executing on host: <192.0.2.2:9618>\n\tMemory = " + slotMib)
                + event(6, cluster, hour, """
                        Image size of job updated: %d
                        \t%d  -  MemoryUsage of job (MB)
                        \t%d  -  ResidentSetSize of job (KB)""".formatted(usedMib * 1024, usedMib, usedMib * 1024));
    }

    public static String event(int number, int cluster, int hour, String text) {
        return "%03d (%03d.000.000) 2026-03-02 %02d:00:00 %s\n...\n".formatted(number, cluster, hour, text);
    }

    /** A finished run of an hour that slotmeter measured, queued when {@link #submitted} says. */
    public static JobRecord measured(int cluster, long peakMib, long mappedMib, Ending.OomScope oom) {
        Instant start = Instant.parse("2026-03-02T05:00:00Z");
        String id = cluster + ".0";
        Memory memory = new Memory(
                null,
                peakMib * MIB,
                peakMib * MIB * 2,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                mappedMib * MIB,
                null,
                null,
                4 * GIB,
                4 * GIB,
                false,
                MemorySource.CGROUP_V2);
        Sample sample = new Sample(
                start,
                3_600_000,
                1,
                memory,
                new Disk(null, 8 * MIB, null, null, null, null, null, null),
                Activity.UNKNOWN,
                new StartdFigures(Origin.OBSERVED, null, null, null));
        Identity identity = new Identity(
                id,
                "submit#" + id + "#" + start.getEpochSecond(),
                "submit",
                true,
                "slot1_1",
                "ada",
                null,
                "fit.sh",
                null,
                null,
                1,
                start);
        Ending ending = new Ending(
                oom == null ? Ending.Kind.EXIT : Ending.Kind.OUT_OF_MEMORY,
                start,
                true,
                null,
                null,
                null,
                null,
                null,
                oom);
        Correction cache = new Correction(
                "MemoryUsage", Origin.OBSERVED, GIB, peakMib * MIB, Cause.PAGE_CACHE, MIB, "It counts cache.");
        return new JobRecord(
                "key" + cluster + peakMib, "node7", identity, sample, List.of(cache), Breakdown.EMPTY, ending, 1);
    }
}
