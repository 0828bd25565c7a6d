package org.slotmeter.advice.request;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slotmeter.htcondor.history.Resource;

/**
 * What the next job will need. It is as likely to take any place among the past ones, so with n of them it passes them
 * all once in n + 1 times. By how much is judged from the gaps between the highest: a Pareto tail, by Hill's estimate.
 */
final class Forecast {
    /** Counts as one more gap, so that a few equal peaks are not taken for certainty. */
    private static final double USUAL_GAP = 0.1;

    private static final double WIDEST_GAP = 0.5;

    /** One-sided 95%. */
    private static final double Z = 1.645;

    /** The jobs of some amount or more. Their time includes that of the next job, should it pass them all. */
    private record Tail(long jobs, double seconds) {}

    private final NavigableMap<Long, Tail> tails = new TreeMap<>();
    private final double jobs;
    private final long highest;
    private final double tailScale;
    private final double usualSeconds;

    Forecast(Peaks peaks) {
        Peaks.Bin all = new Peaks.Bin();
        peaks.bins().values().forEach(all::add);
        jobs = (double) all.jobs;
        highest = peaks.highest();
        tailScale = tailScale(peaks);
        usualSeconds = all.timedJobs == 0 ? 1 : all.seconds / (double) all.timedJobs;
        Tail tail = new Tail(0, usualSeconds);
        for (Map.Entry<Long, Peaks.Bin> entry : peaks.bins().descendingMap().entrySet()) {
            Peaks.Bin bin = entry.getValue();
            double seconds = bin.seconds + (double) (bin.jobs - bin.timedJobs) * usualSeconds;
            tail = new Tail(tail.jobs + bin.jobs, tail.seconds + seconds);
            tails.put(entry.getKey(), tail);
        }
    }

    long highest() {
        return highest;
    }

    /** The run time of all the past jobs, where one of unknown length counts as usual. */
    double seconds() {
        return usualSeconds * jobs;
    }

    /** The share of later run time that a slot of this size will be too small for. */
    double timeAbove(long mib) {
        return mib < highest
                ? tails.higherEntry(mib).getValue().seconds / (usualSeconds * (jobs + 1))
                : shareAbove(mib);
    }

    double pastShareAbove(long mib) {
        return jobsAbove(mib) / jobs;
    }

    /** The expected share of later jobs that will need more. */
    double shareAbove(long mib) {
        return (mib < highest ? jobsAbove(mib) + 1 : Math.pow((double) mib / (double) highest, -1 / tailScale))
                / (jobs + 1);
    }

    /** The upper end of Wilson's interval for that share. */
    double shareAboveAtMost(long mib) {
        double above = jobsAbove(mib);
        return (above + Z * Z / 2 + Z * Math.sqrt(above * (1 - above / jobs) + Z * Z / 4)) / (jobs + Z * Z);
    }

    /** The least amount, from the highest up, that no more than this share of jobs will pass. */
    double passedBy(double share) {
        return (double) highest * Math.max(1, Math.pow(share * (jobs + 1), -tailScale));
    }

    private double jobsAbove(long mib) {
        return mib < highest ? (double) tails.higherEntry(mib).getValue().jobs : 0;
    }

    private static double tailScale(Peaks peaks) {
        long gaps = Math.min(peaks.jobs() - 1, (long) Math.ceil(Math.sqrt((double) peaks.jobs())));
        // Differences within the smallest slot change no request.
        double base = (double) Math.max(peaks.fromTop(gaps), Resource.MEMORY.step);
        double sum = USUAL_GAP;
        for (Map.Entry<Long, Peaks.Bin> bin :
                peaks.bins().tailMap((long) base, false).entrySet()) {
            sum += (double) bin.getValue().jobs * Math.log((double) bin.getKey() / base);
        }
        return Math.min(WIDEST_GAP, sum / (double) (gaps + 1));
    }
}
