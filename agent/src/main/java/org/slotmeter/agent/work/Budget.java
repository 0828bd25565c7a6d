package org.slotmeter.agent.work;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Allows work to take a share of the time that passes, and to save up for a burst. */
public final class Budget {
    private final double share;
    private final long burstNanos;
    private double creditNanos;
    private @Nullable Long refilledAt;

    public Budget(double share, Duration burst) {
        this.share = share;
        this.burstNanos = burst.toNanos();
        this.creditNanos = (double) burstNanos;
    }

    public boolean allows(long nowNanos) {
        return credit(nowNanos) > 0;
    }

    /** Work that can wait leaves half of the burst to work that cannot. */
    public boolean allowsOptionalWork(long nowNanos) {
        return credit(nowNanos) > burstNanos / 2.0;
    }

    public void spend(long nanos) {
        creditNanos -= (double) nanos;
    }

    private double credit(long nowNanos) {
        if (refilledAt != null) {
            creditNanos = Math.min((double) burstNanos, creditNanos + (double) (nowNanos - refilledAt) * share);
        }
        refilledAt = nowNanos;
        return creditNanos;
    }
}
