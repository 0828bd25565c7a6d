package org.slotmeter.protocol.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The numbers of one report. {@link #get} gives any figure. {@link Memory}, {@link Disk}, {@link Activity} and
 * {@link StartdFigures} are views of those that the first release had.
 *
 * @param measuredAt wall time, which only labels the sample: the clock may step
 * @param runMillis time since the job started, from a clock that never steps
 * @param unlimited true when the job is known to have no memory limit
 * @param source where its memory figures came from
 * @param origin where HTCondor's figures came from
 */
public record Sample(
        Instant measuredAt,
        long runMillis,
        int processes,
        Figures figures,
        boolean unlimited,
        MemorySource source,
        Origin origin) {
    public Sample(
            Instant measuredAt,
            long runMillis,
            int processes,
            Memory memory,
            Disk disk,
            Activity activity,
            StartdFigures htcondor) {
        this(
                measuredAt,
                runMillis,
                processes,
                Figures.builder()
                        .set(Figure.MEMORY_USED, memory.usedBytes())
                        .set(Figure.MEMORY_PEAK, memory.peakBytes())
                        .set(Figure.PEAK_UPPER, memory.peakUpperBytes())
                        .set(Figure.ANONYMOUS, memory.anonymousBytes())
                        .set(Figure.SHARED, memory.sharedBytes())
                        .set(Figure.SWAP, memory.swapBytes())
                        .set(Figure.KERNEL, memory.kernelBytes())
                        .set(Figure.RSS, memory.rssBytes())
                        .set(Figure.PSS, memory.pssBytes())
                        .set(Figure.PSS_AGE, memory.pssAgeMillis())
                        .set(Figure.VIRTUAL, memory.virtualBytes())
                        .set(Figure.MAPPED, memory.mappedFileBytes())
                        .set(Figure.CACHE, memory.cacheBytes())
                        .set(Figure.CGROUP, memory.cgroupBytes())
                        .set(Figure.MEMORY_REQUEST, memory.requestBytes())
                        .set(Figure.MEMORY_LIMIT, memory.limitBytes())
                        .set(Figure.DISK_USED, disk.usedBytes())
                        .set(Figure.DISK_PEAK, disk.peakBytes())
                        .set(Figure.DISK_APPARENT, disk.apparentBytes())
                        .set(Figure.DISK_FILES, disk.files())
                        .set(Figure.DISK_DELETED, disk.deletedBytes())
                        .set(Figure.DISK_LAYER, disk.layerBytes())
                        .set(Figure.DISK_REQUEST, disk.requestBytes())
                        .set(Figure.DISK_AGE, disk.ageMillis())
                        .set(Figure.CPU_TIME, activity.cpuMillis())
                        .set(Figure.MAJOR_FAULTS, activity.majorFaults())
                        .set(Figure.REFAULTS, activity.refaults())
                        .set(Figure.STALL_SOME, activity.stallSomeMicros())
                        .set(Figure.STALL_FULL, activity.stallFullMicros())
                        .set(Figure.OOM_KILLS, activity.oomKills())
                        .set(Figure.HTCONDOR_MEMORY, htcondor.memoryUsageBytes())
                        .set(Figure.HTCONDOR_IMAGE, htcondor.imageSizeBytes())
                        .set(Figure.HTCONDOR_DISK, htcondor.diskUsageBytes())
                        .build(),
                memory.unlimited(),
                memory.source(),
                htcondor.origin());
    }

    /** Null if it is unknown. */
    public @Nullable Long get(Figure figure) {
        return figures.get(figure);
    }

    /** A figure as JSON and metrics show it: seconds and cores with their fraction. Null if it is unknown. */
    public @Nullable Double decimal(Figure figure) {
        Long held = get(figure);
        return held == null ? null : Double.valueOf(figure.unit().isDecimal() ? held / 1000.0 : (double) held);
    }

    public Memory memory() {
        return new Memory(
                get(Figure.MEMORY_USED),
                get(Figure.MEMORY_PEAK),
                get(Figure.PEAK_UPPER),
                get(Figure.ANONYMOUS),
                get(Figure.SHARED),
                get(Figure.SWAP),
                get(Figure.KERNEL),
                get(Figure.RSS),
                get(Figure.PSS),
                get(Figure.PSS_AGE),
                get(Figure.VIRTUAL),
                get(Figure.MAPPED),
                get(Figure.CACHE),
                get(Figure.CGROUP),
                get(Figure.MEMORY_REQUEST),
                get(Figure.MEMORY_LIMIT),
                unlimited,
                source);
    }

    public Disk disk() {
        return new Disk(
                get(Figure.DISK_USED),
                get(Figure.DISK_PEAK),
                get(Figure.DISK_APPARENT),
                get(Figure.DISK_FILES),
                get(Figure.DISK_DELETED),
                get(Figure.DISK_LAYER),
                get(Figure.DISK_REQUEST),
                get(Figure.DISK_AGE));
    }

    public Activity activity() {
        return new Activity(
                get(Figure.CPU_TIME),
                get(Figure.MAJOR_FAULTS),
                get(Figure.REFAULTS),
                get(Figure.STALL_SOME),
                get(Figure.STALL_FULL),
                get(Figure.OOM_KILLS));
    }

    public StartdFigures htcondor() {
        return new StartdFigures(
                origin, get(Figure.HTCONDOR_MEMORY), get(Figure.HTCONDOR_IMAGE), get(Figure.HTCONDOR_DISK));
    }
}
