package org.slotmeter.agent.kernel;

import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One process, followed through descriptors that stay open. A later process with its id is not taken for it.
 *
 * <p>A process that has not run has not changed, and its processor clock costs a fifth of its {@code stat}.
 */
public final class TrackedProcess implements AutoCloseable {
    /** One that is found to have run will probably have run again, so its clock is left alone for a while. */
    private static final int READS_AFTER_RUNNING = 8;

    private static final ThreadLocal<byte[]> LINE = ThreadLocal.withInitial(() -> new byte[2048]);

    private final HostRoot root;
    private final Path directory;
    private final KernelFile file;
    private @Nullable KernelFile statm;
    private ProcStat latest;
    private boolean running = true;
    private long fingerprint;
    private long clock = -1;
    private int readsBeforeClock;

    TrackedProcess(ProcStat first, HostRoot root, Path directory) {
        this.latest = first;
        this.root = root;
        this.directory = directory;
        this.file = new KernelFile(root, directory.resolve("stat"));
    }

    /**
     * Brings it up to date, and returns whether it still runs.
     *
     * @param evenIfAsleep to see its processor time, and what others have done to it: swapped it out, or left it an orphan
     */
    public boolean refresh(boolean evenIfAsleep) {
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
        ProcStat now = ProcStat.parse(Arrays.copyOf(line, length));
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
        long before = clock;
        clock = Syscalls.processCpuNanos(latest.pid());
        if (before >= 0 && clock != before) {
            readsBeforeClock = READS_AFTER_RUNNING;
            clock = -1;
        }
        return clock >= 0;
    }

    /** As of the last refresh. */
    public boolean isRunning() {
        return running;
    }

    public ProcStat stat() {
        return latest;
    }

    public @Nullable Statm statm() {
        if (statm == null) {
            statm = new KernelFile(root, directory.resolve("statm"));
        }
        return Statm.parse(statm.bytes());
    }

    @Override
    public void close() {
        file.close();
        if (statm != null) {
            statm.close();
        }
    }
}
