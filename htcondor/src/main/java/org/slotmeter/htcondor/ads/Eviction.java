package org.slotmeter.htcondor.ads;

import org.jspecify.annotations.Nullable;

/**
 * HTCondor stopped a run without holding it on this node.
 *
 * @param cause the startd's words; null where it gave none, or only passed on a wish of the submit side
 */
public record Eviction(@Nullable String cause) {
    public static final Eviction UNEXPLAINED = new Eviction(null);

    private static final long CLAIM_DEACTIVATED = 1009;

    static Eviction of(long code, @Nullable String reason) {
        return code == CLAIM_DEACTIVATED ? UNEXPLAINED : new Eviction(reason);
    }
}
