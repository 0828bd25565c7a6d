package org.slotmeter.agent.sample;

import static java.util.Objects.requireNonNull;
import static org.slotmeter.protocol.model.Figure.REQUEST_CORES;

import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobPart;
import org.slotmeter.agent.discover.JobShape;
import org.slotmeter.agent.kernel.Mounts;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.TrackedThread;
import org.slotmeter.agent.kernel.Wait;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.Source;

/**
 * Looks at what a job's threads wait for. One look at each of its {@link Turns} is enough for a job that computes or sleeps. One that
 * may be waiting for something gets a look at every sample, while the budget lasts.
 */
final class WaitProbe implements JobProbe {
    /** A job may end before its second report. */
    private static final Duration YOUTH = Duration.ofSeconds(10);

    private final SamplingContext context;
    private final BooleanSupplier doesIo;
    private final Turns turns;
    private final Map<Integer, ProcessThreads> processes = new HashMap<>();
    private final Mounts mounts = new Mounts();
    private final ProcessThreads.Times times = new ProcessThreads.Times();
    private final Map<Wait, Long> found = new EnumMap<>(Wait.class);
    private long looks;
    private long quietLooks;
    private int processors;
    private int threads;
    private boolean wasRunning;
    private boolean wasBlocked;
    private boolean eager;
    private @Nullable Moment reportedAt;
    private long activeNanosAtReport;

    WaitProbe(SamplingContext context, Turns turns, BooleanSupplier doesIo) {
        this.turns = turns;
        this.context = context;
        this.doesIo = doesIo;
        processors = context.machine.host().cpus();
    }

    @Override
    public Source source() {
        return context.threads;
    }

    @Override
    public void read(JobShape job, Moment now, ReadDepth depth) {
        if (depth == ReadDepth.REPORT && !turns.isResting()) {
            look(job, now, true);
            decideEagerness(now);
            eager |= !now.isAtLeast(YOUTH, job.started());
        } else if (eager && source().budget().allows(now.nanos())) {
            long mark = source().mark();
            look(job, now, false);
            source().budget().spend(source().mark() - mark);
        }
    }

    boolean isEager() {
        return eager;
    }

    /** As of the last look. */
    int threads() {
        return threads;
    }

    private void decideEagerness(Moment now) {
        long activeNanos = times.ranNanos + times.queuedNanos;
        double active = reportedAt == null
                ? 0
                : (double) (activeNanos - activeNanosAtReport) / (double) Math.max(1, now.nanos() - reportedAt.nanos());
        eager = wasBlocked
                || (wasRunning && active > 0.05 && active < 0.7)
                || (active < 0.9 * threads && doesIo.getAsBoolean());
        wasBlocked = false;
        wasRunning = false;
        reportedAt = now;
        activeNanosAtReport = activeNanos;
    }

    private void look(JobShape job, Moment now, boolean justListed) {
        List<ProcStat> members = justListed ? job.processes() : job.processes(JobPart.Freshness.AWAKE);
        List<TrackedThread> running = new ArrayList<>();
        boolean quiet = true;
        threads = 0;
        for (ProcStat process : members) {
            for (TrackedThread thread : threadsOf(process).look(process, now, !eager, mounts, times)) {
                threads++;
                Wait wait = thread.waitsFor();
                if (wait == Wait.RUNNING) {
                    running.add(thread);
                } else if (wait != Wait.ASLEEP) {
                    found.merge(wait, 1L, Long::sum);
                    wasBlocked |= wait != Wait.SUSPENDED && wait != Wait.COMPLETION;
                    quiet &= wait == Wait.SUSPENDED || wait == Wait.COMPLETION;
                }
            }
        }
        looks += threads > 0 ? 1 : 0;
        quietLooks += threads > 0 && quiet && running.isEmpty() ? 1 : 0;
        takeRunning(running);
        if (processes.size() > members.size()) {
            Set<Integer> ended = new HashSet<>(processes.keySet());
            members.forEach(member -> ended.remove(member.pid()));
            ended.forEach(pid -> requireNonNull(processes.remove(pid)).close());
        }
    }

    private void takeRunning(List<TrackedThread> running) {
        found.merge(Wait.RUNNING, (long) running.size(), Long::sum);
        wasRunning |= !running.isEmpty();
        if (running.size() > 1) {
            BigInteger allowed = BigInteger.ZERO;
            for (TrackedThread thread : running) {
                allowed = allowed.or(thread.allowedProcessors());
            }
            int all = context.machine.host().cpus();
            // Fewer threads than that may each be pinned to a processor of their own, with more to spare.
            processors = allowed.signum() > 0 && allowed.bitCount() < running.size()
                    ? Math.min(all, allowed.bitCount())
                    : all;
        }
    }

    private ProcessThreads threadsOf(ProcStat process) {
        ProcessThreads known = processes.get(process.pid());
        if (known == null || !known.isOf(process)) {
            if (known != null) {
                known.close();
            }
            known = new ProcessThreads(context.machine.proc(), process);
            processes.put(process.pid(), known);
        }
        return known;
    }

    @Override
    public void addTo(Measurement.Builder report, JobShape job, Moment now) {
        report.waits = new Waits(
                looks,
                quietLooks,
                new EnumMap<>(found),
                times.ranNanos,
                times.queuedNanos,
                processors,
                context.machine.host().cpus(),
                job.hasProcessesOutOfSight(),
                context.load,
                turns.isResting());
        report.set(REQUEST_CORES, job.allotment().cores(), "no request is known");
    }

    @Override
    public void close() {
        processes.values().forEach(ProcessThreads::close);
    }
}
