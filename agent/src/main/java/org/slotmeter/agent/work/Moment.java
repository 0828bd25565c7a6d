package org.slotmeter.agent.work;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A point in time on both clocks.
 *
 * @param nanos for intervals; it never steps
 * @param wall for labels, and for comparing with times that others wrote down
 */
public record Moment(long nanos, Instant wall) {
    public static Moment now() {
        return new Moment(System.nanoTime(), Instant.now().truncatedTo(ChronoUnit.MILLIS));
    }

    public Duration since(Moment earlier) {
        return Duration.ofNanos(nanos - earlier.nanos);
    }

    public boolean isAtLeast(Duration gap, Moment earlier) {
        return nanos - earlier.nanos >= gap.toNanos();
    }

    public Moment plus(Duration gap) {
        return new Moment(nanos + gap.toNanos(), wall.plus(gap));
    }
}
