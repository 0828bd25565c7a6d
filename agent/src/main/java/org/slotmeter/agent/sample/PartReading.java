package org.slotmeter.agent.sample;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.MemorySource;

/**
 * The memory of one part of a job: its own processes, or one container.
 *
 * @param outside whether it is a container that HTCondor does not know of
 * @param charge null where the source has nothing to say
 * @param upperBound the most that its high-water marks allow
 *
 */
public record PartReading(
        boolean outside,
        MemorySource source,
        @Nullable Charge charge,
        @Nullable Long cgroupBytes,
        Limit limit,
        long upperBound,
        ProcessTotals processes,

        Set<BlindSpot> blindSpots) {}
