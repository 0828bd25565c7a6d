package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.FileSystemStat;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.DiskFootprint;

/**
 * The latest walk of a job's scratch.
 *
 * @param footprint null before the first walk, or with no scratch
 * @param problem why there is no footprint
 */
public record DiskReading(
        @Nullable DiskFootprint footprint,
        @Nullable Moment walkedAt,
        @Nullable FileSystemStat fileSystem,
        boolean complete,
        String problem) {
    public long usedOrZero() {
        return footprint == null ? 0 : footprint.used();
    }

    static DiskReading none(String problem) {
        return new DiskReading(null, null, null, true, problem);
    }
}
