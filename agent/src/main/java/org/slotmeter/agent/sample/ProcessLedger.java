package org.slotmeter.agent.sample;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.IoCounts;
import org.slotmeter.agent.kernel.KernelFile;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.Sizes;

/**
 * The processor time, faults and I/O of a set of processes, past and present, each counted once. The kernel adds a
 * child's counters to those of the parent that waits for it, so an ended process is kept apart only if no member did.
 */
final class ProcessLedger implements AutoCloseable {
    /** The columns of a process's counters. Those from {@code READ} on are its I/O. */
    private static final int CPU = 0;

    private static final int SYSTEM = 1;
    private static final int FAULTS = 2;
    private static final int READ = 3;
    private static final int DIRTIED = 4;
    private static final int CANCELLED = 5;
    private static final int CALL_READ = 6;
    private static final int CALL_WRITTEN = 7;
    private static final int COLUMNS = 8;

    /** Less than this between two readings is a trickle, such as a log. */
    private static final long NOTABLE_BYTES = 64 * Sizes.KIB;

    private static final class Account {
        /** The least that the kernel's counters of it are by now. */
        final long[] counts = new long[COLUMNS];

        ProcStat stat;

        @Nullable
        KernelFile ioFile;

        @Nullable
        IoCounts freshIo;

        final Drowsiness drowsiness = new Drowsiness();
        /** It could not be read, so it may have gone, and be in its parent's reading already. */
        boolean ioIsInDoubt;

        int listedInRound;
        int inheritedInRound;
        long[] lastReading = new long[0];

        Account(ProcStat stat) {
            this.stat = stat;
        }

        void close() {
            if (ioFile != null) {
                ioFile.close();
            }
        }
    }

    private final ProcFs proc;
    /** Parents come before their children. */
    private final Map<Integer, Account> accounts = new LinkedHashMap<>();

    private final long[] ofUnclaimed = new long[COLUMNS];
    private final long[] totals = new long[COLUMNS];
    private @Nullable ProcessLedger ofParents;
    private boolean seesIo;
    private boolean doesIo;
    private int round;

    ProcessLedger(ProcFs proc) {
        this.proc = proc;
    }

    /** Its processes may have a parent in that other ledger, which then counts them from their end. */
    void descendFrom(ProcessLedger other) {
        ofParents = other;
    }

    private boolean waitsFor(ProcStat child) {
        Account parent = accounts.get(child.parent());
        return parent != null && !parent.stat.ignoresChildren();
    }

    /**
     * Takes in a listing that has just been made.
     *
     * @param ended those that left since the last call
     * @param ioMayWait whether the I/O of processes that have hardly run can be read later
     */
    void update(List<ProcStat> members, List<ProcStat> ended, boolean readsIo, boolean ioMayWait) {
        round++;
        ended.forEach(this::accountOf);
        for (ProcStat member : members) {
            Account account = accountOf(member);
            account.listedInRound = round;
            if (readsIo) {
                readIo(account, ioMayWait);
            }
        }
        if (accounts.size() > members.size()) {
            settleUnlisted();
        }
        accounts.values().forEach(this::takeInReadings);
        long[] sums = ofUnclaimed.clone();
        for (Account account : accounts.values()) {
            add(sums, account.counts, account.ioIsInDoubt ? READ : COLUMNS);
        }
        long moved = bytesMoved();
        raise(totals, sums);
        doesIo = readsIo ? bytesMoved() - moved > NOTABLE_BYTES : doesIo;
    }

    private Account accountOf(ProcStat process) {
        Account account = accounts.get(process.pid());
        if (account != null && !account.stat.isSameProcess(process)) {
            bequeath(account);
            account = null;
        }
        if (account == null) {
            account = new Account(process);
            accounts.put(process.pid(), account);
        }
        account.stat = process;
        return account;
    }

    /** A process that has not run has done no I/O. */
    private void readIo(Account account, boolean mayWait) {
        if (account.drowsiness.isDue(proc.cpuClock(account.stat), mayWait)) {
            account.ioFile = account.ioFile == null ? proc.open(account.stat, "io") : account.ioFile;
            account.freshIo = IoCounts.read(account.ioFile);
            account.ioIsInDoubt = account.freshIo == null;

            seesIo |= account.freshIo != null;
        }
    }

    /** Children first, so that what one leaves passes up through every generation that went with it. */
    private void settleUnlisted() {
        List<Account> unlisted = accounts.values().stream()
                .filter(account -> account.listedInRound != round)
                .sorted(Comparator.comparing(account -> account.stat, ProcStat.OLDEST_FIRST.reversed()))
                .toList();
        for (Account account : unlisted) {
            ProcStat now = proc.stat(account.stat.pid());
            if (now == null || !now.isSameProcess(account.stat)) {
                bequeath(account);
            } else if (!now.hasExited()) {
                // It was moved to another part of the job, which counts it.
                account.close();
                accounts.remove(now.pid());
            } else {
                account.stat = now;
                boolean wasInDoubt = account.ioIsInDoubt;
                readIo(account, false);
                account.ioIsInDoubt &= wasInDoubt;
            }
        }
    }

    /** Comes before the parent's new readings are taken in, since those may or may not include the child. */
    private void bequeath(Account gone) {
        takeInReadings(gone);
        gone.close();
        accounts.remove(gone.stat.pid());
        Account parent = accounts.get(gone.stat.parent());
        if (ofParents != null && ofParents.waitsFor(gone.stat)) {
            Arrays.setAll(totals, column -> Math.max(0, totals[column] - gone.counts[column]));
        } else if (parent == null || parent.stat.ignoresChildren()) {
            add(ofUnclaimed, gone.counts, COLUMNS);
        } else {
            parent.inheritedInRound = round;
            add(parent.counts, gone.counts, gone.ioIsInDoubt && !parent.ioIsInDoubt ? READ : COLUMNS);
        }
    }

    private void takeInReadings(Account account) {
        ProcStat stat = account.stat;
        long[] reading = countsOf(
                stat.cpuTicks() * ProcStat.MILLIS_PER_TICK,
                stat.systemTicks() * ProcStat.MILLIS_PER_TICK,
                stat.majorFaults(),
                account.freshIo);
        for (int column = 0; column < Math.min(reading.length, account.lastReading.length); column++) {
            // A counter that has moved was read after the child went. What it still lacks, the kernel never passed on.
            if (account.inheritedInRound < round
                    && reading[column] > account.lastReading[column]
                    && reading[column] < account.counts[column]) {
                ofUnclaimed[column] += account.counts[column] - reading[column];
                account.counts[column] = reading[column];
            }
        }
        account.lastReading = reading;
        raise(account.counts, reading);
    }

    /** Takes in what the parent of them all was told when it waited. */
    void raiseTo(Reaped reaped) {
        raise(
                totals,
                countsOf(
                        reaped.userMillis() + reaped.systemMillis(),
                        reaped.systemMillis(),
                        reaped.majorFaults(),
                        reaped.io()));
        seesIo |= reaped.io() != null;
    }

    private static long[] countsOf(long cpu, long system, long faults, @Nullable IoCounts io) {
        return io == null
                ? new long[] {cpu, system, faults}
                : new long[] {
                    cpu, system, faults, io.read(), io.dirtied(), io.cancelled(), io.callRead(), io.callWritten()
                };
    }

    private static void add(long[] sums, long[] counts, int columns) {
        for (int column = 0; column < columns; column++) {
            sums[column] = Sizes.saturatedSum(sums[column], counts[column]);
        }
    }

    private static void raise(long[] counts, long[] least) {
        for (int column = 0; column < least.length; column++) {
            counts[column] = Math.max(counts[column], least[column]);
        }
    }

    private long bytesMoved() {
        return totals[READ] + totals[DIRTIED] + totals[CALL_READ] + totals[CALL_WRITTEN];
    }

    /** Whether the last reading of I/O found some. */
    boolean doesIo() {
        return doesIo;
    }

    Figures counters() {
        Figures.Builder counters = Figures.builder()
                .set(Figure.CPU_TIME, totals[CPU])
                .set(Figure.CPU_USER, Math.max(0, totals[CPU] - totals[SYSTEM]))
                .set(Figure.CPU_SYSTEM, totals[SYSTEM])
                .set(Figure.MAJOR_FAULTS, totals[FAULTS]);
        if (seesIo) {
            counters.set(Figure.IO_READ, totals[READ])
                    .set(Figure.IO_WRITTEN, Math.max(0, totals[DIRTIED] - totals[CANCELLED]))
                    .set(Figure.CALL_READ, totals[CALL_READ])
                    .set(Figure.CALL_WRITTEN, totals[CALL_WRITTEN]);
        }
        return counters.build();
    }

    @Override
    public void close() {
        accounts.values().forEach(Account::close);
    }
}
