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
    private boolean timeIsRounded;

    TrackedProcess(ProcStat first, HostRoot root, Path directory) {
        this.latest = first;
        this.root = root;
        this.file = new KernelFile(root, directory.resolve("stat"));
    }

    /** Which processes are read again. */
    public enum Care {
        /** Those that have run. Their processor time is then right to within 2%. */
        AWAKE,
        /** The same, with their processor time exact. */
        TIMED,
        /** Also those that have slept, to see what others have done to them: swapped them out, or left them orphans. */
        ALL
    }

    /** Brings it up to date, and returns whether it still runs. */
    public boolean refresh(Care care) {
        refreshes++;
        if (care != Care.ALL && !(care == Care.TIMED && timeIsRounded) && hasSlept()) {
            return running;
        }
        byte[] line = LINE.get();
        int length = file.readInto(line);
        long previous = fingerprint;
        fingerprint = ProcStat.fingerprint(line, length);
        timeIsRounded = care == Care.AWAKE && fingerprint == previous && fingerprint != 0;
        if (timeIsRounded) {
            return running;
        }
        ProcStat now = ProcStat.parse(line, length, FIELDS.get());
        running = now != null && latest.isSameProcess(now) && !now.hasExited();
        if (now != null && latest.isSameProcess(now)) {
            latest = now;
        }
        return running;
    }

    public boolean refresh(boolean evenIfAsleep) {
        return refresh(evenIfAsleep ? Care.ALL : Care.AWAKE);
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
