package org.slotmeter.agent.sample;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.MemorySource;

/**
 * The memory of one part of a job: its own processes, its ssh sessions, or one container.
 *
 * @param charge null where the source has nothing to say
 * @param upperBound the most that its high-water marks allow
 */
public record PartReading(
        Role role,
        MemorySource source,
        @Nullable Charge charge,
        @Nullable Long cgroupBytes,
        Limit limit,
        long upperBound,
        ProcessTotals processes,

        Set<BlindSpot> blindSpots) {

    /** What the part is to HTCondor. */
    public enum Role {
        /** What the starter measures. */
        TRACKED,
        /** What {@code condor_ssh_to_job} runs, where the starter measures and limits that apart. */
        SESSIONS,
        /** What stayed outside the job's cgroup. */
        ESCAPED,
        /** A container that HTCondor does not know of. */
        OUTSIDE
    }
}
