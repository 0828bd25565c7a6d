package org.slotmeter.agent.detect;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Sizes;

/**
 * Steady growth that will reach the limit. While it lasts, a ramp at start-up looks just like a leak; so young growth
 * counts only once it is four fifths of the way to the limit, and growth that has outlasted any start-up at half way.
 */
final class LeakRule {
    private static final int SEGMENTS = 5;
    private static final double WINDOW_STEP = 1.2;
    private static final double YOUNG_PATIENCE = 0.25;

    /** Growth that gained less than this share of the limit could be noise. */
    private static final double LEAST_GAIN = 0.05;

    private record Growth(double seconds, double bytesPerSecond) {}

    private LeakRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        Memory memory = job.memory();
        Long used = job.report().limitedBytes();
        double shortest = settings.get(Threshold.LEAK_WINDOW);
        if (used == null || job.trend().span() < shortest) {
            return Verdict.CANNOT_TELL;
        }
        long ceiling = requireNonNullElse(
                memory.limitBytes(), requireNonNullElse(memory.requestBytes(), job.hostMemoryBytes()));
        Growth growth = used < ceiling / 2 ? null : longestSteadyGrowth(job.trend(), Math.max(1, shortest), ceiling);
        if (growth == null) {
            return Verdict.QUIET;
        }
        double left = Math.max(0, (double) (ceiling - used) / growth.bytesPerSecond());
        double patience = growth.seconds() >= settings.get(Threshold.LEAK_START_UP) ? 1 : YOUNG_PATIENCE;
        if (left > growth.seconds() * patience || left > settings.get(Threshold.LEAK_HORIZON)) {
            return Verdict.QUIET;
        }
        String target = (memory.limitBytes() != null
                        ? "its limit of "
                        : memory.requestBytes() != null ? "its request of " : "the machine's ")
                + Sizes.format(ceiling);
        return Verdict.of(Finding.of(
                "",
                "The job has grown by " + Sizes.format(Math.round(growth.bytesPerSecond() * 60)) + " a minute for "
                        + Wording.time(growth.seconds()) + ", and "
                        + (left == 0
                                ? "has passed " + target + "."
                                : "will reach " + target + " in about " + Wording.time(left) + "."),
                "Look for memory that it never frees, or checkpoint it and request more.",
                "used_bytes",
                used,
                "ceiling_bytes",
                ceiling,
                "bytes_per_second",
                Math.round(growth.bytesPerSecond()),
                "seconds_left",
                Math.round(left)));
    }

    private static @Nullable Growth longestSteadyGrowth(Trend trend, double shortest, long ceiling) {
        for (double window = trend.span(); window >= shortest; window /= WINDOW_STEP) {
            Trend.Point start = trend.before(window);
            // Most jobs are flat, and this spares them the medians.
            boolean gained = start != null
                    && Sizes.orZero(trend.latest().limited()) - Sizes.orZero(start.limited()) >= ceiling * LEAST_GAIN;
            Growth growth = gained ? steadyGrowth(trend, window) : null;
            if (growth != null && growth.bytesPerSecond() * window >= ceiling * LEAST_GAIN) {
                return growth;
            }
        }
        return null;
    }

    /** Each segment's median must rise at near the same rate, up to a level that the job has not come down from before. */
    private static @Nullable Growth steadyGrowth(Trend trend, double window) {
        double start = trend.latest().seconds() - window;
        double[] times = new double[SEGMENTS];
        double[] levels = new double[SEGMENTS];
        for (int i = 0; i < SEGMENTS; i++) {
            double from = start + window * i / SEGMENTS;
            double to = i == SEGMENTS - 1 ? Double.MAX_VALUE : from + window / SEGMENTS;
            List<Trend.Point> segment = trend.points().stream()
                    .filter(point ->
                            point.limited() != null && point.seconds() >= from - 1e-6 && point.seconds() < to - 1e-6)
                    .toList();
            if (segment.isEmpty()) {
                return null;
            }
            times[i] = median(segment.stream().mapToDouble(Trend.Point::seconds));
            levels[i] = median(segment.stream().mapToDouble(point -> (double) Sizes.orZero(point.limited())));
        }
        double rate = (levels[SEGMENTS - 1] - levels[0]) / (times[SEGMENTS - 1] - times[0]);
        for (int i = 1; i < SEGMENTS; i++) {
            double ratio = (levels[i] - levels[i - 1]) / (times[i] - times[i - 1]) / rate;
            if (!(rate > 0 && ratio > 0.6 && ratio < 1.6)) {
                return null;
            }
        }
        double now = (double) Sizes.orZero(trend.latest().limited());
        double last = levels[SEGMENTS - 1];
        boolean stillRising = now >= last + rate * (trend.latest().seconds() - times[SEGMENTS - 1]) / 2;
        boolean newHigh = trend.points().stream()
                .filter(point -> point.seconds() < start + window / 2)
                .allMatch(point -> Sizes.orZero(point.limited()) < last - rate * window / 10);
        return stillRising && newHigh ? new Growth(window, rate) : null;
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
