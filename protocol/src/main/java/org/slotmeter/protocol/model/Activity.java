package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * Counters since the job started.
 *
 * @param refaults pages read back soon after they were reclaimed
 * @param stallSomeMicros time in which some of its tasks waited for memory
 * @param stallFullMicros time in which all of them did
 * @param oomKills processes ended by any out-of-memory killer
 */
public record Activity(
        @Nullable Long cpuMillis,
        @Nullable Long majorFaults,
        @Nullable Long refaults,
        @Nullable Long stallSomeMicros,
        @Nullable Long stallFullMicros,
        @Nullable Long oomKills) {
    public static final Activity UNKNOWN = new Activity(null, null, null, null, null, null);
}
