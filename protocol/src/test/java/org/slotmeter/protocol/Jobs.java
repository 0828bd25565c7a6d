package org.slotmeter.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Payload;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.StartdFigures;

/** Job records for tests, in this module and those above it. */
public final class Jobs {
    public static final Instant START = Instant.parse("2026-03-01T08:00:00Z");
    public static final Host HOST = host("node7");

    private Jobs() {}

    public static Host host(String name) {
        return new Host(name, "boot-1", "Debian 12", 64, 256 * Sizes.GIB, 0, 4096);
    }

    public static Identity identity(String id, String owner, Instant startedAt) {
        return new Identity(
                id,
                "submit2#" + id + "#1",
                "submit2",
                true,
                "slot1_3",
                owner,
                "physics",
                "fit.sh",
                "fits",
                "fit_7",
                4711,
                startedAt);
    }

    /** A sample of a job that requested 2 GiB. Every figure differs, so that a mix-up shows. */
    public static Sample sample(Instant startedAt, long runMillis, long used) {
        return new Sample(
                startedAt.plusMillis(runMillis),
                runMillis,
                5,
                new Memory(
                        used,
                        used + 1,
                        used + 2,
                        used + 3,
                        4L,
                        5L,
                        6L,
                        used + 7,
                        used + 8,
                        9L,
                        used + 10,
                        11L,
                        12L,
                        used + 13,
                        2 * Sizes.GIB,
                        3 * Sizes.GIB,
                        false,
                        MemorySource.CGROUP_V2),
                new Disk(21L, 22L, 23L, 24L, 25L, 26L, 27L, 28L),
                new Activity(runMillis + 31, 32L, 33L, 34L, 35L, 0L),
                new StartdFigures(Origin.OBSERVED, 41L, 42L, 43L));
    }

    public static Correction correction(Cause cause) {
        return new Correction(
                "MemoryUsage", Origin.MODELLED, 1200L, 300, cause, 900, "Shared pages are counted once per process.");
    }

    /** A running job at its given report, ten seconds apart. */
    public static JobRecord running(String key, long samples) {
        return new JobRecord(
                key,
                HOST.name(),
                identity("41.0", "ada", START),
                sample(START, samples * 10_000, Sizes.GIB),
                List.of(),
                Breakdown.EMPTY,
                null,
                samples);
    }

    public static JobRecord ended(JobRecord job, Ending.Kind kind) {
        Ending ending = new Ending(kind, job.sample().measuredAt(), true, null, null, null, null, null, null);
        return new JobRecord(
                job.key(),
                job.node(),
                job.identity(),
                job.sample(),
                job.corrections(),
                job.breakdown(),
                ending,
                job.samples());
    }

    /** A record with nothing null. */
    public static JobRecord full() {
        return new JobRecord(
                "k1",
                HOST.name(),
                identity("41.0", "ada", START),
                sample(START, 120_000, 300 * Sizes.MIB),
                List.of(correction(Cause.SHARED_PAGES)),
                new Breakdown(
                        List.of(new ProcessUse(4711, "fit", 51, 52)),
                        List.of(new ContainerUse("c0ffee", "web", "debian:12", List.of("mounts scratch"), 53L, 54L)),
                        List.of(new Payload(4800, "7.1", "slot1", "grace", 55)),
                        List.of("GPU memory"),
                        Map.of("memory.cache_bytes", "no cgroup")),
                new Ending(
                        Ending.Kind.OUT_OF_MEMORY,
                        START.plusSeconds(121),
                        true,
                        137,
                        9,
                        34,
                        102,
                        "over its limit",
                        Ending.OomScope.JOB_LIMIT),
                12);
    }

    /** A record with everything null that can be. */
    public static JobRecord sparse() {
        return new JobRecord(
                "k2",
                HOST.name(),
                new Identity("pid-1", null, null, false, null, null, null, null, null, null, null, START),
                new Sample(
                        START,
                        0,
                        0,
                        new Memory(
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                true,
                                MemorySource.NONE),
                        new Disk(null, null, null, null, null, null, null, null),
                        Activity.UNKNOWN,
                        new StartdFigures(Origin.MODELLED, null, null, null)),
                List.of(),
                Breakdown.EMPTY,
                null,
                1);
    }
}
