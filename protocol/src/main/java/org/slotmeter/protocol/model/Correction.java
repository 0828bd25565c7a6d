package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * One cause of the difference between HTCondor's figure and the true one.
 *
 * @param attribute {@code MemoryUsage}, {@code ImageSize} or {@code DiskUsage}
 * @param reportedBytes null where HTCondor has no figure, or one that cannot be a size
 * @param explainedBytes how much of the difference this cause accounts for, whatever its direction
 */
public record Correction(
        String attribute,
        Origin origin,
        @Nullable Long reportedBytes,
        long correctedBytes,
        Cause cause,
        long explainedBytes,
        String explanation) {}
