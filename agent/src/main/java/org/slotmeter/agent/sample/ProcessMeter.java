package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.Errand;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Text;

/** Measures a set of processes through {@code /proc}. It reads shares only when the cheap counters leave doubt. */
final class ProcessMeter {
    private static final long TOLERATED_DOUBT = 2 * MIB;
    private static final Duration OLDEST_PSS = Duration.ofMinutes(10);

    private final Instruments instruments;
    private final ProcFs proc;
    private final Errand<SharePass> pass;

    /** A pass holds the job's own memory lock, so each job has a budget besides that of the node. */
    private final Budget budget = new Budget(0.005, Duration.ofMillis(400));

    private Map<Integer, ProcessShare> shares = new LinkedHashMap<>();
    private ProcessTotals totals = ProcessTotals.NONE;
    private long doubt;
    private long rssAtPass;
    private long fileAtPass;
    private @Nullable Long pss;
    private @Nullable Moment passStartedAt;
    private @Nullable Moment pssReadAt;
    private boolean denied;
    private long departedCpuTicks;
    private long departedFaults;

    ProcessMeter(Instruments instruments) {
        this.instruments = instruments;
        this.proc = instruments.machine.proc();
        this.pass = instruments.shareReads.errand();
    }

    ProcessTotals totals() {
        return totals;
    }

    boolean wasDenied() {
        return denied;
    }

    boolean isAwaitingShares() {
        return !pass.isIdle();
    }

    /**
     * Returns whether the totals changed.
     *
     * @param usedDependsOnIt false where a cgroup gives {@code used}, so that shares are only for show
     */
    boolean update(List<ProcStat> processes, Moment now, boolean reportDue, boolean usedDependsOnIt) {
        boolean changed = observe(processes, !proc.root().isLive());
        if (changed) {
            totals = sum();
        }
        boolean needed = usedDependsOnIt
                && isInDoubt()
                && budget.allows(now.nanos())
                && instruments.shareBudget.allows(now.nanos());
        boolean wanted = reportDue
                && isPssOutdated(now)
                && budget.allowsOptionalWork(now.nanos())
                && instruments.shareBudget.allowsOptionalWork(now.nanos());
        if (pass.isIdle() && !processes.isEmpty() && (needed || wanted)) {
            doubt = 0;
            passStartedAt = now;
            rssAtPass = totals.rssPrivate() + totals.rssFile();
            pass.start(() -> SharePass.run(proc, processes));
        }
        SharePass finished = pass.collect();
        if (finished != null) {
            take(finished);
            observe(processes, true);
            totals = sum();
        }
        return changed || finished != null;
    }

    /** The truth lies between the shares and the plain sum, so where those are close there is nothing to learn. */
    private boolean isInDoubt() {
        Charge charge = totals.charge();
        long uncounted = 0;
        for (ProcessShare share : shares.values()) {
            uncounted += share.uncounted();
        }
        return Math.min(doubt, uncounted) > Math.max(TOLERATED_DOUBT, charge.used() / 100);
    }

    private boolean isPssOutdated(Moment now) {
        long rss = totals.rssPrivate() + totals.rssFile();
        return passStartedAt == null
                || Math.abs(rss - rssAtPass) > Math.max(MIB, rssAtPass / 50)
                || now.isAtLeast(OLDEST_PSS, passStartedAt);
    }

    private boolean observe(List<ProcStat> processes, boolean rereadAll) {
        Map<Integer, ProcessShare> next = new LinkedHashMap<>();
        boolean changed = false;
        for (ProcStat process : processes) {
            ProcessShare share = shares.get(process.pid());
            if (share != null && !share.stat.isSameProcess(process)) {
                share = null;
            }
            boolean reread = share == null || rereadAll || process.memoryMayDifferFrom(share.stat);
            ProcStatus status = reread ? proc.status(process) : null;
            if (reread && status == null) {
                continue; // It is gone, and the others' shares may already include what it held.
            }
            if (share != null) {
                shares.remove(process.pid());
            }
            if (status != null && status.rss() <= instruments.capacity * 64) {
                changed = true;
                if (share == null) {
                    share = new ProcessShare(process, status);
                    doubt += share.uncounted();
                } else {
                    doubt += share.observe(
                            process, status, instruments.machine.host().pageBytes());
                }
            }
            if (share != null) {
                share.stat = process;
                next.put(process.pid(), share);
            }
        }
        for (ProcessShare departed : shares.values()) {
            changed = true;
            doubt += departed.status.anonymousOrSwapped() + departed.status.shared();
            // A member that waits for it takes over its counters; otherwise they would be lost.
            if (!next.containsKey(departed.stat.parent())) {
                departedCpuTicks += departed.stat.cpuTicks();
                departedFaults += departed.stat.majorFaults();
            }
        }
        shares = next;
        return changed;
    }

    private void take(SharePass finished) {
        budget.spend(finished.cpuNanos());
        instruments.shareBudget.spend(finished.cpuNanos());
        denied = finished.denied();
        long pssSum = 0;
        fileAtPass = 0;
        for (SharePass.Share share : finished.shares()) {
            pssSum += share.pss();
            fileAtPass += share.file();
            ProcessShare known = shares.get(share.process().pid());
            // The tick's own reading may be from before an exec that the pass came after, or the reverse.
            if (known != null
                    && known.stat.isSameProcess(share.process())
                    && known.stat.forkedOnly() == share.process().forkedOnly()) {
                doubt += Math.abs(known.status.shared() - share.status().shared());
                known.take(share);
            }
        }
        if (!finished.shares().isEmpty()) {
            pss = pssSum;
            pssReadAt = passStartedAt;
        }
    }

    private ProcessTotals sum() {
        long anonymous = 0;
        long shared = 0;
        long swap = 0;
        long tables = 0;
        long rssPrivate = 0;
        long rssFile = 0;
        long virtual = 0;
        long highWater = 0;
        long largestAnonymous = 0;
        long largestFile = 0;
        for (ProcessShare share : shares.values()) {
            ProcStatus status = share.status;
            anonymous += share.anonymous;
            shared += share.shared;
            swap += share.swapped();
            tables += share.alias ? 0 : status.pageTables();
            rssPrivate += status.anonymous() + status.shared();
            rssFile += status.file();
            virtual = Sizes.saturatedSum(virtual, status.virtual());
            highWater += share.alias ? 0 : status.highWater() + status.swap() + status.pageTables();
            largestAnonymous = Math.max(largestAnonymous, status.anonymousOrSwapped());
            largestFile = Math.max(largestFile, status.file());
        }
        // One process's anonymous pages are all different pages, so the job holds at least as many.
        Charge charge = new Charge(Math.max(anonymous, largestAnonymous) - swap, shared, swap, tables, 0, 0, 0);
        return new ProcessTotals(
                shares.size(),
                charge,
                rssPrivate,
                rssFile,
                Math.min(rssFile, Math.max(fileAtPass, largestFile)),
                virtual,
                highWater,
                shares.isEmpty() ? Long.valueOf(0) : pss,
                pssReadAt);
    }

    Activity activity() {
        long ticks = departedCpuTicks;
        long faults = departedFaults;
        for (ProcessShare share : shares.values()) {
            ticks += share.stat.cpuTicks();
            faults += share.stat.majorFaults();
        }
        return new Activity(ticks * ProcStat.MILLIS_PER_TICK, faults, null, null, null, null);
    }

    long usedBy(ProcStat process) {
        ProcessShare share = shares.get(process.pid());
        return share == null ? 0 : share.used();
    }

    Stream<ProcessUse> processes() {
        return shares.values().stream()
                .map(share -> new ProcessUse(
                        share.stat.pid(), Text.printable(share.stat.name()), share.used(), share.status.rss()));
    }
}
