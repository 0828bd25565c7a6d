package org.slotmeter.agent.sample;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobPart;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.work.BackgroundRead;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Text;

/** Measures the memory of a set of processes through {@code /proc}. It reads shares only when the cheap counters leave doubt. */
final class ProcessMeter implements AutoCloseable {
    private final SamplingContext context;
    private final ProcFs proc;
    private final BackgroundRead<SharePass> pass;

    private final PassPlanner planner;
    private final Map<Integer, ProcessShare> shares = new LinkedHashMap<>();
    private ProcessTotals totals = ProcessTotals.NONE;
    private int treeChanges = -1;
    private int round;
    private long uncounted;
    private long fileAtPass;
    private @Nullable Long pss;
    private @Nullable Moment pssReadAt;
    private boolean overdue;
    private boolean denied;

    ProcessMeter(SamplingContext context) {
        this.context = context;
        this.planner = new PassPlanner(context);
        this.proc = context.machine.proc();
        this.pass = context.shareReads.newRead();
    }

    ProcessTotals totals() {
        return totals;
    }

    boolean wasDenied() {
        return denied;
    }

    boolean sharesAreOverdue() {
        return overdue;
    }

    boolean isAwaitingShares() {
        return !pass.isIdle();
    }

    /**
     * Returns whether the totals changed.
     *
     * @param usedDependsOnIt false where a cgroup gives {@code used}, so that shares are only for show
     */
    boolean update(JobPart.Members members, Moment now, boolean reportDue, boolean usedDependsOnIt) {
        if (members.changes() == treeChanges
                && !reportDue
                && pass.isIdle()
                && !planner.isWaiting()
                && proc.root().isLive()) {
            return false;
        }
        treeChanges = members.changes();
        boolean changed = observe(members.processes(), reportDue, !proc.root().isLive());
        if (changed) {
            totals = sum();
        }
        if (pass.isIdle()
                && !shares.isEmpty()
                && planner.isDue(totals, usedDependsOnIt ? uncounted : 0, now, reportDue)) {

            planner.start(totals, now);
            pass.start(() -> SharePass.run(proc, members.processes()));
        }
        SharePass finished = pass.collect();
        if (finished != null) {
            long before = uncounted;
            take(finished);
            observe(members.processes(), true, true);
            totals = sum();
            planner.finish(totals, finished.cpuNanos(), Math.abs(uncounted - before));
        }
        overdue = planner.isOverdue(now);
        return changed || finished != null;
    }

    private boolean observe(List<ProcStat> members, boolean reportDue, boolean rereadAll) {
        boolean changed = false;
        long ofFaults = 0;
        long ofMembers = 0;
        List<ProcessShare> departed = new ArrayList<>();
        round++;
        for (ProcStat process : members) {
            ProcessShare share = shares.get(process.pid());
            if (share != null && !share.stat.isSameProcess(process)) {
                departed.add(share);
                shares.remove(process.pid());
                share = null;
                changed = true;
            }
            if (share == null
                    || rereadAll
                    || process.memoryMayDifferFrom(share.stat)
                    || (reportDue && share.isEstimated())) {
                ProcStatus estimate = share == null || rereadAll || reportDue || context.swapMoves
                        ? null
                        : share.estimate(proc, process, pageBytes());
                ProcStatus status = estimate == null ? proc.status(process) : estimate;
                if (status == null) {
                    continue; // It is gone, and the others' shares may already include what it held.
                }
                if (status.rss() <= context.capacity * 64) {
                    changed = true;
                    if (share == null) {
                        share = new ProcessShare(process, status);
                        shares.put(process.pid(), share);
                        ofMembers += share.uncounted();
                    } else {
                        ofFaults += share.observe(process, status, estimate != null, pageBytes());
                    }
                }
            }
            if (share != null) {
                share.stat = process;
                share.seenInRound = round;
            }
        }
        for (Iterator<ProcessShare> each = shares.values().iterator(); each.hasNext(); ) {
            ProcessShare share = each.next();
            if (share.seenInRound != round) {
                changed = true;
                departed.add(share);
                each.remove();
            }
        }
        planner.addDoubt(ofFaults, departed.isEmpty() ? ofMembers : ofMembers + depart(departed));
        return changed;
    }

    /** Returns the doubt that their going leaves. */
    private long depart(List<ProcessShare> departed) {
        long doubt = 0;
        for (ProcessShare share : departed) {
            share.close();
            doubt += share.status.anonymousOrSwapped() + share.status.shared();
        }
        return doubt;
    }

    private long pageBytes() {
        return context.machine.host().pageBytes();
    }

    private void take(SharePass finished) {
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
                planner.addDoubt(Math.abs(known.status.shared() - share.status().shared()), 0);
                known.take(share);
            }
        }
        if (!finished.shares().isEmpty()) {
            pss = pssSum;
            pssReadAt = planner.startedAt();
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
        uncounted = 0;
        for (ProcessShare share : shares.values()) {
            ProcStatus status = share.status;
            uncounted += share.uncounted();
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

    long usedBy(ProcStat process) {
        ProcessShare share = shares.get(process.pid());
        return share == null ? 0 : share.used();
    }

    /** A new list. */
    List<ProcessUse> processes() {
        List<ProcessUse> processes = new ArrayList<>();
        for (ProcessShare share : shares.values()) {
            processes.add(new ProcessUse(
                    share.stat.pid(), Text.printable(share.stat.name()), share.used(), share.status.rss()));
        }
        return processes;
    }

    @Override
    public void close() {
        shares.values().forEach(ProcessShare::close);
    }
}
