package org.slotmeter.agent.detect;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Sizes;

/**
 * A job that keeps waiting for its own pages. Stalls alone do not show that: a file that streams through a small cache
 * stalls too. So it must also keep faulting on pages that it had before, in both halves of the window.
 */
final class ThrashingRule {
    private static final long REAL_SWAP = 16 * MIB;

    private record Rates(
            double faults,
            @Nullable Double refaults,
            @Nullable Double stall) {}

    private ThrashingRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        double window = settings.get(Threshold.THRASHING_WINDOW);
        Trend.Point start = job.trend().before(window);
        Trend.Point end = job.trend().latest();
        // A job's first report can come before it has a cgroup, and so before it has pressure figures.
        if (start == null
                || start.activity().majorFaults() == null
                || (start.activity().stallSomeMicros() == null && end.activity().stallSomeMicros() != null)) {
            return Verdict.CANNOT_TELL;
        }
        Trend.Point middle = job.trend().before(window / 3);
        Rates whole = rates(start, end);
        List<Rates> parts = middle == null || middle.equals(start)
                ? List.of(whole)
                : List.of(rates(start, middle), rates(middle, end));
        long swap = Sizes.orZero(job.memory().swapBytes());
        boolean atLimit = job.report().isAtItsLimit();
        if (!parts.stream().allMatch(part -> isThrashing(part, swap, settings)) || (job.nodeIsShort() && !atLimit)) {
            return Verdict.QUIET;
        }
        String how = whole.stall() == null
                ? "faults " + Math.round(whole.faults()) + " pages a second back in"
                : "spends " + Wording.percent(whole.stall()) + "% of its time waiting for memory";
        String where =
                swap > REAL_SWAP ? ", with " + Sizes.format(swap) + " in swap" : ", rereading files that it maps";
        return Verdict.of(Finding.of(
                "",
                "The job " + how + where + (atLimit ? ", at its own limit." : "."),
                atLimit
                        ? "Resubmit it with " + job.report().suggestedMemoryLine() + "."
                        : "It is not at a limit of its own: look for a limit on a cgroup above or below it.",
                "stall_percent",
                whole.stall() == null ? null : Wording.percent(whole.stall()),
                "major_faults_per_second",
                Math.round(whole.faults()),
                "refaults_per_second",
                whole.refaults() == null ? null : Math.round(whole.refaults()),
                "swap_bytes",
                job.memory().swapBytes(),
                "limit_bytes",
                job.memory().limitBytes()));
    }

    private static boolean isThrashing(Rates rates, long swap, AlertSettings settings) {
        double faults = settings.get(Threshold.THRASHING_FAULTS);
        boolean pagesItHad = swap > REAL_SWAP || (rates.refaults() != null && rates.refaults() >= faults);
        // Without PSI to show that the faults hurt, it takes twice as many.
        return pagesItHad
                && (rates.stall() == null
                        ? rates.faults() >= 2 * faults
                        : rates.faults() >= faults && rates.stall() >= settings.get(Threshold.THRASHING_STALL));
    }

    private static Rates rates(Trend.Point from, Trend.Point to) {
        double seconds = to.seconds() - from.seconds();
        return new Rates(
                requireNonNullElse(
                        rate(from.activity().majorFaults(), to.activity().majorFaults(), seconds), 0.0),
                rate(from.activity().refaults(), to.activity().refaults(), seconds),
                rate(from.activity().stallSomeMicros(), to.activity().stallSomeMicros(), seconds * 1e6));
    }

    private static @Nullable Double rate(@Nullable Long from, @Nullable Long to, double period) {
        return from == null || to == null ? null : (double) (to - from) / period;
    }
}
