package org.slotmeter.advice.request;

import java.util.List;

/** A first request, and those to try in turn when a job outgrows it, in MiB. */
public record Ladder(long request, List<Long> retries) {
    public long top() {
        return retries.isEmpty() ? request : retries.get(retries.size() - 1);
    }

    /** The sum of the slots that a job of this size goes through. */
    public long reservedFor(long needMib) {
        long total = request;
        long current = request;
        for (long rung : retries) {
            total += current < needMib ? rung : 0;
            current = rung;
        }
        return total;
    }
}
