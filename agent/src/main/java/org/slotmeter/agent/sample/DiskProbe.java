package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Figure.DISK_AGE;
import static org.slotmeter.protocol.model.Figure.DISK_APPARENT;
import static org.slotmeter.protocol.model.Figure.DISK_COMMON;
import static org.slotmeter.protocol.model.Figure.DISK_DELETED;
import static org.slotmeter.protocol.model.Figure.DISK_FILES;
import static org.slotmeter.protocol.model.Figure.DISK_LAYER;
import static org.slotmeter.protocol.model.Figure.DISK_USED;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobPart;
import org.slotmeter.agent.discover.JobShape;
import org.slotmeter.agent.discover.Scratch;
import org.slotmeter.agent.kernel.Counters;
import org.slotmeter.agent.kernel.OpenFiles;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ScratchWalk;
import org.slotmeter.agent.kernel.Syscalls;
import org.slotmeter.agent.work.BackgroundRead;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.Source;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.model.Sizes;

/** Walks a job's scratch and looks through its open files, as often as the cost of doing so allows. */
final class DiskProbe implements JobProbe {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

    /** Time spent waiting for the disk costs the jobs too, though less than time on a processor. */
    private static final int WAITING_DISCOUNT = 10;

    private static final Duration YOUTH = Duration.ofMinutes(1);
    private static final int FIRST_WALKS = 3;
    private static final int WALKS_PER_LOOK = 6;

    private record Result(
            ScratchWalk.@Nullable Result walk, String problem, OpenFiles open, Moment startedAt, long costNanos) {}

    private final SamplingContext context;
    private final BackgroundRead<Result> read;
    private final Budget budget = new Budget(0.01, Duration.ofSeconds(2));
    private @Nullable Moment startedAt;
    private DiskReading reading = DiskReading.NOT_YET;
    private OpenFiles open = OpenFiles.NONE;
    private int walks;

    /** What has gone from scratch may still be open. */
    private boolean hasShrunk;

    DiskProbe(SamplingContext context) {
        this.context = context;
        this.read = context.walks.newRead();
    }

    @Override
    public Source source() {
        return context.disk;
    }

    boolean hasWalked() {
        return reading.footprint() != null;
    }

    long openTmpfsBytes() {
        return open.inMemoryBytesNow();
    }

    /** Walks begin with a report, so that a quick one is in it. */
    @Override
    public void read(JobShape job, Moment now, ReadDepth depth) {
        boolean awaitingFirst = startedAt == null
                || (reading.footprint() == null
                        && job.scratch() != null
                        && now.isAtLeast(FIRST_RETRY, startedAt)
                        && !now.isAtLeast(Duration.ofSeconds(30), job.started()));
        boolean due = depth == ReadDepth.REPORT
                && startedAt != null
                && now.isAtLeast(context.walkPeriod.dividedBy(2), startedAt)
                && budget.allows(now.nanos())
                && source().budget().allows(now.nanos());
        if (read.isIdle() && (awaitingFirst || due)) {
            // Few jobs hold such files, and looking costs a call for each descriptor.
            boolean looksAtOpenFiles = walks < FIRST_WALKS
                    || !now.isAtLeast(YOUTH, job.started())
                    || hasShrunk
                    || walks % WALKS_PER_LOOK == job.key().charAt(0) % WALKS_PER_LOOK
                    || !open.equals(OpenFiles.NONE);
            walks++;
            if (looksAtOpenFiles || job.scratch() != null) {
                start(job, looksAtOpenFiles ? job.processes() : List.of(), now);
            }
        }
        collect();
    }

    @Override
    public void addTo(Measurement.Builder report, JobShape job, Moment now) {
        report.disk = reading;
        if (!reading.complete()) {
            report.blindSpots.add(BlindSpot.UNREAD_DIRECTORIES);
        }
        DiskFootprint scratch = reading.footprint();
        if (scratch == null || reading.walkedAt() == null) {
            report.set(DISK_USED, null, reading.problem());
            return;
        }
        long layers = 0;
        for (JobPart part : job.parts()) {
            layers += part.container() != null && part.isRunning()
                    ? Sizes.orZero(part.container().use().layerBytes())
                    : 0;
        }
        DiskFootprint whole = scratch.withOutsideScratch(scratch.deleted(), layers);
        report.disk = new DiskReading(
                whole,
                Math.max(reading.mostUsed(), whole.used()),
                reading.walkedAt(),
                reading.fileSystem(),
                reading.complete(),
                "");
        report.set(DISK_USED, whole.used());
        report.set(
                DISK_APPARENT,
                whole.apparent() < Counters.BEYOND_ANY_SIZE ? whole.apparent() : null,
                "the lengths of its sparse files overflow any size");
        report.set(DISK_FILES, whole.entries());
        report.set(DISK_DELETED, whole.deleted());
        report.set(DISK_LAYER, whole.layers());
        report.set(DISK_COMMON, whole.common());
        report.set(DISK_AGE, Math.max(0, now.since(reading.walkedAt()).toMillis()));
    }

    /** One more walk whatever the budget, for a job whose scratch outlives it. */
    void walkOnceMore(JobShape job, Moment now) {
        read.await();
        collect();
        start(job, List.of(), now);
        read.await();
        collect();
    }

    private void start(JobShape job, List<ProcStat> processes, Moment now) {

        startedAt = now;
        read.start(() -> measure(job.scratch(), processes, now));
    }

    private void collect() {
        Result result = read.collect();
        if (result == null) {
            return;
        }
        budget.spend(result.costNanos());
        source().budget().spend(result.costNanos());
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

    private Result measure(@Nullable Scratch scratch, List<ProcStat> processes, Moment now) {
        Syscalls.yieldDisk();
        long cpu = Syscalls.threadCpuNanos();
        long wall = System.nanoTime();
        ScratchWalk.Result walk = null;
        String problem = "the job has no scratch directory";
        try {
            walk = scratch == null
                    ? null
                    : scratch.ofSlot() ? ScratchWalk.ofSlot(scratch.locate()) : ScratchWalk.of(scratch.locate());
        } catch (IOException failure) {
            problem = "scratch cannot be read: " + SlotmeterException.reason(failure);
        }
        // After the walk, so that a file deleted in between is not missed; one counted twice is rarer.
        OpenFiles files = OpenFiles.of(context.machine.proc(), processes);
        return new Result(
                walk,
                problem,
                files,
                now,
                Math.max(Syscalls.threadCpuNanos() - cpu, (System.nanoTime() - wall) / WAITING_DISCOUNT));
    }
}
