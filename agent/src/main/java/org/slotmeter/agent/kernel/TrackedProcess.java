package org.slotmeter.agent.kernel;

import java.nio.file.Path;

/**
 * One process, followed through descriptors that stay open. A later process with its id is not taken for it.
 *
 * <p>A process that has hardly run has hardly changed, and its processor clock costs a fifth of its {@code stat}.
 */
public final class TrackedProcess implements AutoCloseable {
    /** Too short to write more than a few MiB. It adds up from one reading of {@code stat} to the next. */
    private static final long NEGLIGIBLE_NANOS = 500_000;

    /** A new process may yet leave its session, which takes no time and marks its children. */
    private static final int SETTLING_REFRESHES = 10;

    /** One that has run this long will probably have run again, so its clock is left alone for a while. */
    private static final long BUSY_NANOS = 2_000_000;

    private static final int READS_WHILE_BUSY = 8;

    static final ThreadLocal<byte[]> LINE = ThreadLocal.withInitial(() -> new byte[2048]);
    private static final ThreadLocal<long[]> FIELDS = ThreadLocal.withInitial(() -> new long[ProcStat.FIELDS]);

    private final HostRoot root;
    private final KernelFile file;
    private ProcStat latest;
    private boolean running = true;
    private long fingerprint;
    private long clock = -1;
    private int readsBeforeClock;
    private long refreshes;
    private boolean exact;

    TrackedProcess(ProcStat first, HostRoot root, Path directory) {
        this.latest = first;
        this.root = root;
        this.file = new KernelFile(root, directory.resolve("stat"));
    }

    /**
     * Brings it up to date, and returns whether it still runs.
     *
     * @param evenIfAsleep to see its processor time, and what others have done to it: swapped it out, or left it an orphan
     */
    public boolean refresh(boolean evenIfAsleep) {
        refreshes++;
        if (!evenIfAsleep && hasSlept()) {
            return running;
        }
        byte[] line = LINE.get();
        int length = file.readInto(line);
        long previous = fingerprint;
        fingerprint = ProcStat.fingerprint(line, length);
        if (!evenIfAsleep && fingerprint == previous && fingerprint != 0) {
            return running;
        }
        ProcStat now = ProcStat.parse(line, length, FIELDS.get());
        running = now != null && latest.isSameProcess(now) && !now.hasExited();
        if (now != null && latest.isSameProcess(now)) {
            latest = now;
        }
        return running;
    }

    private boolean hasSlept() {
        if (!root.isOwn() || --readsBeforeClock > 0) {
            return false;
        }
        long now = Syscalls.processCpuNanos(latest.pid());
        if (clock >= 0 && now >= clock && now - clock <= (isSettled() ? NEGLIGIBLE_NANOS : 0)) {
            return true;
        }

        readsBeforeClock = clock >= 0 && now - clock > BUSY_NANOS ? READS_WHILE_BUSY : 0;
        clock = readsBeforeClock > 0 ? -1 : now;
        return false;
    }

    private boolean isSettled() {
        return !exact && refreshes > SETTLING_REFRESHES;
    }

    /** For a process whose end must be noticed at once, however little it takes to end. */
    public TrackedProcess exactly() {
        exact = true;
        return this;
    }

    /** As of the last refresh. */
    public boolean isRunning() {
        return running;
    }

    public ProcStat stat() {
        return latest;
    }

    @Override
    public void close() {
        file.close();
    }
}
