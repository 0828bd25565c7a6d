package org.slotmeter.bench.collector;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Durations, for their percentiles. */
final class Timings {
    private final List<Long> nanos = new ArrayList<>();

    synchronized void add(long duration) {
        nanos.add(duration);
    }

    synchronized double percentileMillis(double percent) {
        Collections.sort(nanos);
        return nanos.isEmpty()
                ? Double.NaN
                : (double) nanos.get((int) Math.ceil(percent / 100 * nanos.size()) - 1) / 1e6;
    }

    @Override
    public synchronized String toString() {
        return String.format(
                Locale.ROOT,
                "median %.0f ms, 99th percentile %.0f ms, slowest %.0f ms, of %d",
                percentileMillis(50),
                percentileMillis(99),
                percentileMillis(100),
                nanos.size());
    }
}
