package org.slotmeter.protocol.model;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The sum over some running jobs. A figure that is unknown for a job adds nothing.
 *
 * @param name the owner or node; null in the total, and for jobs with no owner
 * @param unusedBytes what the jobs request beyond their peaks so far
 * @param htcondorBytes HTCondor's {@code MemoryUsage}
 */
public record Usage(
        @Nullable String name,
        long jobs,
        long requestBytes,
        long usedBytes,
        long unusedBytes,
        long htcondorBytes,
        long diskUsedBytes) {
    public static final Usage NONE = new Usage(null, 0, 0, 0, 0, 0, 0);
    static final Comparator<Usage> MOST_UNUSED_FIRST = Comparator.comparingLong(Usage::unusedBytes)
            .thenComparingLong(Usage::usedBytes)
            .reversed();

    public static Usage of(@Nullable String name, Sample job) {
        return new Usage(
                name,
                1,
                Sizes.orZero(job.memory().requestBytes()),
                Sizes.orZero(job.memory().usedBytes()),
                Sizes.orZero(unused(job.memory())),
                Sizes.orZero(job.htcondor().memoryUsageBytes()),
                Sizes.orZero(job.disk().usedBytes()));
    }

    /** Null unless both request and peak are known. */
    public static @Nullable Long unused(Memory memory) {
        Long request = memory.requestBytes();
        Long peak = memory.peakBytes();
        return request == null || peak == null ? null : Long.valueOf(Math.max(0, request - peak));
    }

    /** Under this one's name. */
    public Usage plus(Usage other) {
        return new Usage(
                name,
                jobs + other.jobs,
                Sizes.saturatedSum(requestBytes, other.requestBytes),
                Sizes.saturatedSum(usedBytes, other.usedBytes),
                Sizes.saturatedSum(unusedBytes, other.unusedBytes),
                Sizes.saturatedSum(htcondorBytes, other.htcondorBytes),
                Sizes.saturatedSum(diskUsedBytes, other.diskUsedBytes));
    }
}
