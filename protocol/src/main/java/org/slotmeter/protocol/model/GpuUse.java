package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A job's own use of one card. What could not be measured is null, and is never taken for idle.
 *
 * @param id as HTCondor names the card, such as {@code GPU-1a2b3c4d}
 * @param assigned false for a card that the job uses without having been given it; null where that cannot be told
 * @param totalBytes the card's whole memory
 * @param utilization the share of the last interval, from 0 to 1, in which the card ran the job's work
 * @param idleSeconds how long the job has left it without work
 * @param busySeconds how long the job has kept it busy in all
 * @param whyUnknown why some of the figures are null
 */
public record GpuUse(
        String id,
        @Nullable Boolean assigned,
        @Nullable Long memoryBytes,
        @Nullable Long peakMemoryBytes,
        @Nullable Long totalBytes,
        @Nullable Double utilization,
        @Nullable Long idleSeconds,
        @Nullable Double busySeconds,
        @Nullable String whyUnknown) {
    public boolean wasAssigned() {
        return Boolean.TRUE.equals(assigned);
    }

    public boolean isTrespass() {
        return Boolean.FALSE.equals(assigned);
    }
}
