package org.slotmeter.advice.request;

import static org.slotmeter.advice.request.RequestPolicy.MOST_HEADROOM;
import static org.slotmeter.advice.request.RequestPolicy.MOST_RETRIED;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * The two ladders that a group may be given.
 *
 * @param jobs how many past jobs they rest on
 * @param seconds how long those ran in all
 * @param own keeps the group's retries to 2% of its own jobs
 * @param lean reserves the least, however many retry
 */
record LadderChoices(long jobs, double seconds, Plan own, Plan lean) {
    /** With fewer jobs than this, even the highest peak is passed by over 2% of later ones. */
    static final int ENOUGH_JOBS = 49;

    /** How much dearer a request may be to make the 2% certain rather than expected. */
    private static final double PRICE_OF_CERTAINTY = 1.5;

    /** How much dearer it may be to make the 2% expected of later jobs, rather than just true of the past ones. */
    private static final double PRICE_OF_FORESIGHT = 2.5;

    /** {@code measuredHighest} is the highest peak that is no guess: a guess has its headroom already. */
    static LadderChoices of(Peaks peaks, long measuredHighest, long top) {
        Forecast forecast = new Forecast(peaks);
        LadderSearch search = new LadderSearch(peaks, forecast, top);
        Plan own = peaks.jobs() < ENOUGH_JOBS ? forFew(search, forecast, measuredHighest) : forMany(search, forecast);
        return new LadderChoices(peaks.jobs(), forecast.seconds(), own, search.cheapest(size -> true));
    }

    private static Plan forFew(LadderSearch search, Forecast forecast, long measuredHighest) {
        double cautious = Math.min(forecast.passedBy(MOST_RETRIED), (double) measuredHighest * MOST_HEADROOM);
        return search.cheapest(size -> size >= forecast.highest() && size >= (long) cautious);
    }

    private static Plan forMany(LadderSearch search, Forecast forecast) {
        Plan certain =
                search.cheapest(size -> size >= forecast.highest() || forecast.shareAboveAtMost(size) <= MOST_RETRIED);
        Plan expected = search.cheapest(size -> forecast.shareAbove(size) <= MOST_RETRIED);
        Plan observed = search.cheapest(size -> forecast.pastShareAbove(size) <= MOST_RETRIED);
        if (expected.reservedMib() > observed.reservedMib() * PRICE_OF_FORESIGHT) {
            return observed;
        }
        return certain.reservedMib() > expected.reservedMib() * PRICE_OF_CERTAINTY ? expected : certain;
    }

    /**
     * The groups of one owner that get their lean ladder. The 2% is of all the owner's jobs, so what large and steady
     * groups leave of it goes to those where a retry saves the most.
     */
    static Set<LadderChoices> thatMayBeLean(Collection<LadderChoices> groups) {
        double spare = groups.stream()
                .mapToDouble(group -> (double) group.jobs * (MOST_RETRIED - group.own.retryShareAtMost()))
                .sum();
        List<LadderChoices> candidates = groups.stream()
                .filter(group -> group.lean.reservedMib() < group.own.reservedMib())
                .sorted(Comparator.comparingDouble(LadderChoices::savedForEachRetry)
                        .reversed())
                .toList();
        Set<LadderChoices> lean = Collections.newSetFromMap(new IdentityHashMap<>());
        for (LadderChoices group : candidates) {
            if (group.moreRetries() <= spare) {
                spare -= group.moreRetries();
                lean.add(group);
            }
        }
        return lean;
    }

    private double moreRetries() {
        return (double) jobs
                * Math.max(lean.retryShareAtMost() - own.retryShareAtMost(), lean.retryShare() - own.retryShare());
    }

    private double savedForEachRetry() {
        return (own.reservedMib() - lean.reservedMib()) * seconds / moreRetries();
    }
}
