package org.slotmeter.agent.kernel;

/** One process, followed through a descriptor that stays open. A later process with its id is not taken for it. */
public final class TrackedProcess implements AutoCloseable {
    private final KernelFile file;
    private ProcStat latest;

    TrackedProcess(ProcStat first, KernelFile file) {
        this.latest = first;
        this.file = file;
    }

    /** Reads it again, and returns whether it still runs. */
    public boolean refresh() {
        ProcStat now = ProcStat.parse(file.bytes());
        if (now == null || !latest.isSameProcess(now)) {
            return false;
        }
        latest = now;
        return !now.hasExited();
    }

    public ProcStat stat() {
        return latest;
    }

    @Override
    public void close() {
        file.close();
    }
}
