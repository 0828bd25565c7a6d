package org.slotmeter.agent.sample;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.HostReaders;
import org.slotmeter.agent.gpu.GpuWatch;
import org.slotmeter.agent.kernel.HostFacts;
import org.slotmeter.agent.kernel.NodeLoad;
import org.slotmeter.agent.kernel.OomWatch;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.ReadPool;
import org.slotmeter.agent.work.Source;
import org.slotmeter.agent.work.Sources;

/** The sources, threads and budgets that the measuring of all jobs shares. */
public final class SamplingContext implements AutoCloseable {
    final HostReaders machine;
    final Source kernel;
    final Source shares;
    final Source disk;
    final Source threads;
    final GpuWatch cards;
    final ReadPool shareReads;
    final ReadPool walks;
    final Duration walkPeriod;
    final OomWatch oomWatch = new OomWatch();

    /** For the passes over shares that can wait. */
    final Budget spareShareBudget = new Budget(0.001, Duration.ofSeconds(1));

    /** No figure above this can be a job's memory. */
    long capacity;

    /** Whether pages may have gone to swap or come back since the last sample. */
    boolean swapMoves = true;
    /** How many samples have found that. */
    long swapMovements;

    /** As of the last interval's end. */
    @Nullable
    NodeLoad load;

    /** As of the last interval's end. */
    long threadsOfJobs;

    private @Nullable Long swapMark;
    private Set<Source> failing = Set.of();

    public SamplingContext(HostReaders machine, Duration walkPeriod) {
        this.machine = machine;
        this.walkPeriod = walkPeriod;
        Sources sources = machine.sources();
        kernel = sources.add("proc").setHealth(Source.State.OK, "");
        shares = sources.add("smaps", ReadDepth.GLANCE, new Budget(0.005, Duration.ofSeconds(4)));
        disk = sources.add("disk", ReadDepth.GLANCE, new Budget(0.02, Duration.ofSeconds(20)));
        threads = sources.add("threads", ReadDepth.SAMPLE, new Budget(0.003, Duration.ofSeconds(2)));
        cards = new GpuWatch(machine.proc(), sources, walkPeriod);
        shareReads = sources.pool(shares, "pss", 2, true);
        walks = sources.pool(disk, "disk", 2, true);
        rereadMachine();
    }

    /** The source that is charged with the sampling thread's own time. */
    public Source kernel() {
        return kernel;
    }

    /** Counts their threads. A source is failing while it has a problem with any of them. */
    public void review(List<JobMeter> jobs) {
        Map<Source, String> problems = new HashMap<>();
        jobs.forEach(job -> job.addProblemsTo(problems));
        threadsOfJobs = jobs.stream().mapToLong(JobMeter::threads).sum();
        failing.stream()
                .filter(source -> !problems.containsKey(source))
                .forEach(source -> source.setHealth(Source.State.OK, ""));
        problems.forEach((source, problem) -> source.setHealth(Source.State.FAILING, problem));
        failing = problems.keySet();
    }

    public GpuWatch cards() {
        return cards;
    }

    public void rereadMachine() {
        capacity = HostFacts.capacity(machine.proc());
        load = machine.proc().load();
    }

    public void checkSwap() {
        Long mark = machine.proc().swapMark();
        swapMoves = mark == null || !mark.equals(swapMark);
        swapMark = mark;
        swapMovements += swapMoves ? 1 : 0;
    }

    public long capacity() {
        return capacity;
    }

    @Override
    public void close() {
        oomWatch.close();
        cards.close();
    }
}
