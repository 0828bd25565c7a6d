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
    private static final long CLAIM_RELEASED = 1017;

    static Eviction of(long code, @Nullable String reason) {
        return code == CLAIM_DEACTIVATED || code == CLAIM_RELEASED ? UNEXPLAINED : new Eviction(reason);
    }
}
