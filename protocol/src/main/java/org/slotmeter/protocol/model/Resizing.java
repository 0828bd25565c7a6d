package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * What the sizer did to a job, or would have done.
 *
 * @param note for the job's owner: what was changed, from how many runs, and how to opt out
 * @param originalRequestBytes the memory that its owner asked for; null if nothing was changed
 * @param savedBytes how much less memory this run was given than its owner's request would have taken. It is negative
 *     for a job that was raised, and null where it is not known
 */
public record Resizing(
        String note,
        @Nullable Long originalRequestBytes,
        @Nullable Long savedBytes) {}
