package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Sizes;

/** Arithmetic on counters, any of which may be unknown. */
final class Activities {
    private interface Operation {
        @Nullable
        Long apply(@Nullable Long a, @Nullable Long b);
    }

    private Activities() {}

    static Activity sum(Activity a, Activity b) {
        return combine(a, b, Sizes::sum);
    }

    /** Counters only rise, so one that fell or vanished keeps its last value. */
    static Activity latest(Activity a, Activity b) {
        return combine(a, b, Sizes::max);
    }

    /** As {@link #latest}, except that pressure can be turned off, and a frozen total would read as no stalls. */
    static Activity updated(Activity earlier, Activity now) {
        Activity both = latest(earlier, now);
        return now.stallSomeMicros() != null
                ? both
                : new Activity(both.cpuMillis(), both.majorFaults(), both.refaults(), null, null, both.oomKills());
    }

    static Activity minus(Activity a, Activity b) {
        return combine(a, b, (x, y) -> x == null ? null : Math.max(0, x - Sizes.orZero(y)));
    }

    private static Activity combine(Activity a, Activity b, Operation operation) {
        return new Activity(
                operation.apply(a.cpuMillis(), b.cpuMillis()),
                operation.apply(a.majorFaults(), b.majorFaults()),
                operation.apply(a.refaults(), b.refaults()),
                operation.apply(a.stallSomeMicros(), b.stallSomeMicros()),
                operation.apply(a.stallFullMicros(), b.stallFullMicros()),
                operation.apply(a.oomKills(), b.oomKills()));
    }
}
