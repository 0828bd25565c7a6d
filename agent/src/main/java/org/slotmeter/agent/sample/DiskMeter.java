package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Job;
import org.slotmeter.agent.kernel.OpenFiles;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ScratchWalk;
import org.slotmeter.agent.kernel.Syscalls;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.Errand;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.protocol.SlotmeterException;

/** Walks a job's scratch and looks through its open files, as often as the cost of doing so allows. */
final class DiskMeter {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

    /** Time spent waiting for the disk costs the jobs too, though less than time on a processor. */
    private static final int WAITING_DISCOUNT = 10;

    private static final Duration YOUTH = Duration.ofMinutes(1);
    private static final int FIRST_WALKS = 3;
    private static final int WALKS_PER_LOOK = 6;

    private record Result(
            ScratchWalk.@Nullable Result walk, String problem, OpenFiles open, Moment startedAt, long costNanos) {}

    private final Instruments instruments;
    private final Errand<Result> errand;
    private final Budget budget = new Budget(0.01, Duration.ofSeconds(2));
    private @Nullable Moment startedAt;
    private DiskReading reading = DiskReading.none("scratch has not been walked yet");
    private OpenFiles open = OpenFiles.NONE;
    private int walks;

    /** What has gone from scratch may still be open. */
    private boolean hasShrunk;

    DiskMeter(Instruments instruments) {
        this.instruments = instruments;
        this.errand = instruments.walks.errand();
    }

    DiskReading reading() {
        return reading;
    }

    long openTmpfsBytes() {
        return open.inMemoryBytesNow();
    }

    /** Walks begin with a report, so that a quick one is in it. */
    void update(Job job, Supplier<List<ProcStat>> processes, Moment now, boolean reportDue) {
        boolean awaitingFirst = startedAt == null
                || (reading.footprint() == null
                        && job.scratch() != null
                        && now.isAtLeast(FIRST_RETRY, startedAt)
                        && !now.isAtLeast(Duration.ofSeconds(30), job.started()));
        boolean due = reportDue
                && startedAt != null
                && now.isAtLeast(instruments.walkPeriod.dividedBy(2), startedAt)
                && budget.allows(now.nanos())
                && instruments.walkBudget.allows(now.nanos());
        if (errand.isIdle() && (awaitingFirst || due)) {
            // Few jobs hold such files, and looking costs a call for each descriptor.
            boolean looksAtOpenFiles = walks < FIRST_WALKS
                    || !now.isAtLeast(YOUTH, job.started())
                    || hasShrunk
                    || walks % WALKS_PER_LOOK == job.key().charAt(0) % WALKS_PER_LOOK
                    || !open.equals(OpenFiles.NONE);
            walks++;
            if (looksAtOpenFiles || job.scratch() != null) {
                start(job, looksAtOpenFiles ? processes.get() : List.of(), now);
            }
        }
        collect();
    }

    /** One more walk whatever the budget, for a job whose scratch outlives it. */
    void walkOnceMore(Job job, Moment now) {
        errand.await();
        collect();
        start(job, List.of(), now);
        errand.await();
        collect();
    }

    private void start(Job job, List<ProcStat> processes, Moment now) {
        Path scratch = job.scratchPath();
        startedAt = now;
        errand.start(() -> measure(scratch, job.hasSlot(), processes, now));
    }

    private void collect() {
        Result result = errand.collect();
        if (result == null) {
            return;
        }
        budget.spend(result.costNanos());
        instruments.walkBudget.spend(result.costNanos());
        open = result.open();
        ScratchWalk.Result walk = result.walk();
        if (walk != null) {
            DiskFootprint footprint = walk.footprint().withOutsideScratch(open.deletedBytes(), 0);
            hasShrunk = footprint.used() < reading.usedOrZero() - MIB;
            reading = new DiskReading(
                    footprint,
                    Math.max(reading.mostUsed(), footprint.used()),
                    result.startedAt(),
                    walk.fileSystem(),
                    walk.skipped() == 0,
                    "");
        } else if (reading.footprint() == null) {
            reading = DiskReading.none(result.problem()); // Otherwise the last good walk stands, and shows its age.
        }
    }

    private Result measure(@Nullable Path scratch, boolean ofSlot, List<ProcStat> processes, Moment now) {
        Syscalls.yieldDisk();
        long cpu = Syscalls.threadCpuNanos();
        long wall = System.nanoTime();
        ScratchWalk.Result walk = null;
        String problem = "the job has no scratch directory";
        try {
            walk = scratch == null ? null : ofSlot ? ScratchWalk.ofSlot(scratch) : ScratchWalk.of(scratch);
        } catch (IOException failure) {
            problem = "scratch cannot be read: " + SlotmeterException.reason(failure);
        }
        // After the walk, so that a file deleted in between is not missed; one counted twice is rarer.
        OpenFiles files = OpenFiles.of(instruments.machine.proc(), processes);
        return new Result(
                walk,
                problem,
                files,
                now,
                Math.max(Syscalls.threadCpuNanos() - cpu, (System.nanoTime() - wall) / WAITING_DISCOUNT));
    }
}
