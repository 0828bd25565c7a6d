package org.slotmeter.advice.request;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.slotmeter.htcondor.history.Resource;

/**
 * Finds the ladders that reserve the least memory-time. An attempt that is too small is taken to cost its whole run
 * time, so a ladder costs its first request, plus each further rung times the share that outgrew the one before.
 */
final class LadderSearch {
    private static final int MAX_RETRIES = 3;

    /** A rung must be worth a restart. */
    private static final double LEAST_GROWTH = 1.25;

    /** Sizes closer than this are not both tried, which bounds the search for jobs of any spread. */
    private static final double FINEST_SPACING = 1.01;

    private static final double SPACING_IN_THE_TAIL = 1.05;

    private final Forecast forecast;
    private final long[] sizes;

    /** By retries left and size: the expected cost of the later rungs, and the next of them. */
    private final double[][] laterCost;

    private final int[][] next;

    /** Every ladder ends at {@code top}, and starts no higher. */
    LadderSearch(Peaks peaks, Forecast forecast, long top) {
        this.forecast = forecast;
        sizes = sizes(peaks, top);
        laterCost = new double[MAX_RETRIES + 1][sizes.length];
        next = new int[MAX_RETRIES + 1][sizes.length];
        Arrays.fill(laterCost[0], 0, sizes.length - 1, Double.POSITIVE_INFINITY);
        for (int left = 1; left <= MAX_RETRIES; left++) {
            for (int from = 0; from < sizes.length - 1; from++) {
                chooseNext(left, from);
            }
        }
    }

    /** The cheapest ladder whose first request is acceptable. Any request above an acceptable one must be so too. */
    Plan cheapest(LongPredicate acceptable) {
        int best = 0;
        while (best < sizes.length - 1 && !acceptable.test(sizes[best])) {
            best++;
        }
        // Past the highest peak, more headroom would rest on the guessed tail alone.
        for (int first = best + 1; first < sizes.length && sizes[first - 1] < forecast.highest(); first++) {
            best = cost(first) < cost(best) ? first : best;
        }
        List<Long> retries = new ArrayList<>();
        for (int left = MAX_RETRIES, at = best; at < sizes.length - 1; left--) {
            at = next[left][at];
            retries.add(sizes[at]);
        }
        long request = sizes[best];
        return new Plan(
                new Ladder(request, retries),
                cost(best),
                forecast.shareAbove(request),
                forecast.shareAboveAtMost(request));
    }

    private static long[] sizes(Peaks peaks, long top) {
        LongStream.Builder sizes = LongStream.builder();
        for (long size = Resource.MEMORY.slotFor((double) peaks.bins().firstKey()); size < top; ) {
            sizes.add(size);
            // Between two peaks there is nothing to gain but the least rung that may follow.
            Long peak = peaks.bins().higherKey(size);
            boolean mayBeFirst = (double) size < (double) peaks.highest() * RequestPolicy.MOST_HEADROOM;
            double following = peak == null
                    ? (double) size * (mayBeFirst ? FINEST_SPACING : SPACING_IN_THE_TAIL)
                    : Math.max((double) peak, (double) size * FINEST_SPACING);
            size = Resource.MEMORY.slotFor(Math.min(following, (double) size * LEAST_GROWTH));
        }
        return sizes.add(top).build().toArray();
    }

    private void chooseNext(int left, int from) {
        double outgrown = forecast.timeAbove(sizes[from]);
        laterCost[left][from] = Double.POSITIVE_INFINITY;
        for (int to = sizes.length - 1; to > from; to--) {
            double cost = outgrown * (double) sizes[to] + laterCost[left - 1][to];
            boolean worthARestart = to == sizes.length - 1 || (double) sizes[to] >= (double) sizes[from] * LEAST_GROWTH;
            if (worthARestart && cost < laterCost[left][from]) {
                laterCost[left][from] = cost;
                next[left][from] = to;
            }
        }
    }

    private double cost(int first) {
        return (double) sizes[first] + laterCost[MAX_RETRIES][first];
    }
}
