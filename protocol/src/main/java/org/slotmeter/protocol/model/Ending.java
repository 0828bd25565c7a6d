package org.slotmeter.protocol.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 *
 * @param witnessed false when it ended while no agent was watching, so {@code at} is approximate
 * @param oomScope whose shortage caused an out-of-memory kill, where that is known
 */
public record Ending(
        Kind kind,
        Instant at,
        boolean witnessed,
        @Nullable Integer exitCode,
        @Nullable Integer signal,
        @Nullable Integer holdCode,
        @Nullable Integer holdSubcode,
        @Nullable String reason,
        @Nullable OomScope oomScope) {
    public enum Kind implements Labelled {
        EXIT,
        EVICTION,
        HOLD,
        OUT_OF_MEMORY,
        UNKNOWN
    }

    public enum OomScope implements Labelled {
        JOB_LIMIT,
        CHILD_LIMIT,
        HOST
    }

    public static Ending unknown(Instant at, boolean witnessed, String reason) {
        return new Ending(Kind.UNKNOWN, at, witnessed, null, null, null, null, reason, null);
    }
}
