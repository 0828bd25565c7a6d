package org.slotmeter.agent.publish;

import java.util.ArrayList;
import java.util.List;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/**
 * A job's samples, in bounded memory: the longer it runs, the more reports each kept sample stands for.
 *
 * @param stride how many reports a stretch holds
 * @param inLastStretch how many the last one holds so far
 */
record Series(List<Sample> samples, int stride, int inLastStretch) {
    static final Series EMPTY = new Series(List.of(), 1, 1);

    private static final int MOST_WHILE_RUNNING = 128;
    private static final int MOST_ONCE_ENDED = 32;

    Series with(JobRecord report) {
        List<Sample> next = new ArrayList<>(samples);
        boolean newStretch = inLastStretch >= stride;
        next.add(newStretch ? report.sample() : higher(next.remove(next.size() - 1), report.sample()));
        Series series = new Series(List.copyOf(next), stride, newStretch ? 1 : inLastStretch + 1);
        while (series.samples.size() > (report.ending() == null ? MOST_WHILE_RUNNING : MOST_ONCE_ENDED)) {
            series = series.halved();
        }
        return series;
    }

    private Series halved() {
        List<Sample> kept = new ArrayList<>();
        for (int i = 0; i < samples.size(); i += 2) {
            kept.add(higher(samples.get(i), samples.get(Math.min(i + 1, samples.size() - 1))));
        }
        return new Series(
                List.copyOf(kept), stride * 2, samples.size() % 2 == 0 ? stride + inLastStretch : inLastStretch);
    }

    private static Sample higher(Sample earlier, Sample later) {
        return Sizes.orZero(earlier.memory().usedBytes())
                        > Sizes.orZero(later.memory().usedBytes())
                ? earlier
                : later;
    }
}
