package org.slotmeter.agent.sample;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.Sizes;

/**
 * Decides when a job's shares are worth their cost. A pass walks the job's page tables under the job's own memory lock.
 *
 * <p>The cheap counters leave doubt: a fault that adds no page may have copied a shared one. But a job that allocates
 * and frees all the time makes as much doubt with no sharing changed. So doubt no larger than some that a pass has
 * already found groundless waits for spare budget, and any other gets a pass at once.
 */
final class PassPlanner {
    private static final long TOLERATED_DOUBT = 2 * MIB;
    private static final Duration OLDEST_PSS = Duration.ofMinutes(10);
    private static final Duration FIRST_REST = Duration.ofSeconds(2);
    private static final Duration LONGEST_REST = Duration.ofMinutes(2);

    /** Doubt that has waited this long for a pass is admitted in the record. */
    private static final Duration OVERDUE = Duration.ofSeconds(30);

    private final SamplingContext context;
    private final Budget budget = new Budget(0.004, Duration.ofMillis(400));
    private long doubt;
    private long memberDoubt;
    private long largestStep;
    private long stepAtPass;
    private long groundlessStep;
    private Duration rest = Duration.ZERO;
    private long rssAtPass;
    private @Nullable Moment startedAt;
    private @Nullable Moment neededSince;

    PassPlanner(SamplingContext context) {
        this.context = context;
    }

    /**
     * Takes in by how much one sample may have put the job's sum off.
     *
     * @param ofFaults from pages that came and went in its processes
     * @param ofMembers from processes that came and went, which never counts as usual
     */
    void addDoubt(long ofFaults, long ofMembers) {
        doubt = Sizes.saturatedSum(doubt, ofFaults + ofMembers);
        memberDoubt = Sizes.saturatedSum(memberDoubt, ofMembers);
        largestStep = Math.max(largestStep, ofFaults);
    }

    /**
     * Whether to start a pass now.
     *
     * @param uncounted what lies between the shares and the plain sum, and so the most that a pass could add
     */
    boolean isDue(ProcessTotals totals, long uncounted, Moment now, boolean reportDue) {
        long tolerated = tolerated(totals);
        boolean inDoubt = Math.min(doubt, uncounted) > tolerated;
        if (inDoubt
                && (groundlessStep == 0 || memberDoubt > tolerated || largestStep > 2 * groundlessStep + tolerated)) {
            neededSince = requireNonNullElse(neededSince, now);
            return budget.allows(now.nanos()) && context.shares.budget().allows(now.nanos());
        }
        neededSince = null;
        long rss = totals.rssPrivate() + totals.rssFile();
        boolean wanted = reportDue
                && (startedAt == null
                        || now.isAtLeast(OLDEST_PSS, startedAt)
                        || (now.isAtLeast(rest, startedAt)
                                && (inDoubt || Math.abs(rss - rssAtPass) > Math.max(MIB, rssAtPass / 50))));
        return wanted && budget.allowsOptionalWork(now.nanos()) && context.spareShareBudget.allows(now.nanos());
    }

    /** Whether a pass is needed, and has been held up by a budget or by a read that does not return. */
    boolean isOverdue(Moment now) {
        return neededSince != null && now.isAtLeast(OVERDUE, neededSince);
    }

    boolean isWaiting() {
        return neededSince != null;
    }

    void start(ProcessTotals totals, Moment now) {
        doubt = 0;
        memberDoubt = 0;
        stepAtPass = largestStep;
        largestStep = 0;
        startedAt = now;
        rssAtPass = totals.rssPrivate() + totals.rssFile();
    }

    @Nullable
    Moment startedAt() {
        return startedAt;
    }

    /**
     * Takes in a finished pass.
     *
     * @param correction by how much it changed the job's sum
     */
    void finish(ProcessTotals totals, long cpuNanos, long correction) {
        budget.spend(cpuNanos);
        context.spareShareBudget.spend(cpuNanos);
        context.shares.budget().spend(cpuNanos);
        neededSince = null;
        boolean groundless = correction <= 2 * tolerated(totals);
        // Capped, or one large release that changed no sharing would hide every later spike.
        groundlessStep = groundless
                ? Math.min(
                        Math.max(groundlessStep, stepAtPass),
                        Math.max(8 * TOLERATED_DOUBT, totals.charge().used() / 25))
                : 0;
        rest = groundless
                ? Collections.min(List.of(rest.multipliedBy(3).plus(FIRST_REST), LONGEST_REST))
                : Duration.ZERO;
    }

    private static long tolerated(ProcessTotals totals) {
        return Math.max(TOLERATED_DOUBT, totals.charge().used() / 100);
    }
}
