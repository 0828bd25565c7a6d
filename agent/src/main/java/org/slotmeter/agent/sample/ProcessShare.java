package org.slotmeter.agent.sample;

import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;

/**
 * One process's share of its job's memory, carried forward between passes by the cheap counters.
 *
 * <p>New anonymous pages are always a process's own, so growth counts in full. Pages that it drops may live on in
 * another process, and count as freed until the next pass. The share is thus never too high.
 */
final class ProcessShare {
    ProcStat stat;
    ProcStatus status;
    long anonymous;
    long shared;
    boolean alias;

    /** One that has called exec shares anonymous pages only with its own children, which start at nothing. */
    ProcessShare(ProcStat stat, ProcStatus status) {
        this.stat = stat;
        this.status = status;
        this.anonymous = stat.forkedOnly() ? 0 : status.anonymousOrSwapped();
    }

    /** Takes in new counters, and returns by how much they may have put the job's sum off. */
    long observe(ProcStat nextStat, ProcStatus next, long pageBytes) {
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
}
