package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Sizes.KIB;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.KernelFile;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.kernel.Statm;

/**
 * One process's share of its job's memory, carried forward between passes by the cheap counters.
 *
 * <p>New anonymous pages are always a process's own, so growth counts in full. Pages that it drops may live on in
 * another process, and count as freed until the next pass. The share is thus never too high.
 */
final class ProcessShare {
    /** Some kernels sum their per-processor counters for {@code status}, but not for {@code statm}. */
    private static final long ROUGHNESS = 512 * KIB;

    ProcStat stat;
    ProcStatus status;
    long anonymous;
    long shared;
    boolean alias;
    int seenInRound;
    private boolean estimated;
    private @Nullable KernelFile statm;

    /** One that has called exec shares anonymous pages only with its own children, which start at nothing. */
    ProcessShare(ProcStat stat, ProcStatus status) {
        this.stat = stat;
        this.status = status;
        this.anonymous = stat.forkedOnly() ? 0 : status.anonymousOrSwapped();
    }

    /** Whether its status has been carried forward since it was last read. */
    boolean isEstimated() {
        return estimated;
    }

    /** Its status by way of {@code statm}; null unless only its anonymous pages can have changed. */
    @Nullable
    ProcStatus estimate(ProcFs proc, ProcStat now, long pageBytes) {
        if (status.swap() != 0 || !now.hasSamePlaceAs(stat) || now.hasDeadLeader()) {
            return null;
        }
        statm = statm == null ? proc.open(now, "statm") : statm;
        Statm pages = Statm.read(statm);
        if (pages == null || Math.abs(pages.notAnonymous() * pageBytes - status.shared() - status.file()) > ROUGHNESS) {
            return null;
        }
        return status.grownBy(
                (pages.resident() - pages.notAnonymous()) * pageBytes - status.anonymous(), now.virtualBytes());
    }

    /** Takes in new counters, and returns by how much they may have put the job's sum off. */
    long observe(ProcStat nextStat, ProcStatus next, boolean isEstimate, long pageBytes) {
        estimated = isEstimate;
        long growth = next.anonymousOrSwapped() - status.anonymousOrSwapped();
        // A write to a page that is shared with a parent or child copies it, and only the fault count shows that.
        long copied = Math.max(0, (nextStat.minorFaults() - stat.minorFaults()) * pageBytes - Math.max(0, growth));
        long doubt = Math.abs(next.shared() - status.shared())
                + Math.min(copied + Math.max(0, -growth), status.anonymousOrSwapped());
        if (stat.forkedOnly() && !nextStat.forkedOnly()) {
            alias = false;
            anonymous = next.anonymousOrSwapped();
            doubt += status.anonymousOrSwapped();
        } else if (!alias) {
            anonymous = Math.max(0, anonymous + growth);
        }
        shared = Math.min(shared, next.shared());
        stat = nextStat;
        status = next;
        return doubt;
    }

    void take(SharePass.Share share) {
        estimated = false;
        stat = share.process();
        status = share.status();
        anonymous = share.anonymous();
        shared = share.shared();
        alias = share.alias();
    }

    /** Its pages that are counted elsewhere, or not yet. */
    long uncounted() {
        return Math.max(0, status.anonymousOrSwapped() + status.shared() - anonymous - shared);
    }

    long swapped() {
        return status.swap() == 0 ? 0 : Math.round((double) anonymous * status.swap() / status.anonymousOrSwapped());
    }

    long used() {
        return anonymous + shared + (alias ? 0 : status.pageTables());
    }

    void close() {
        if (statm != null) {
            statm.close();
        }
    }
}
