package org.slotmeter.agent.sample;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobShape;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.Source;

/** Measures one job with all the probes. */
public final class JobMeter implements AutoCloseable {
    private final ProcessProbe processes;
    private final GpuProbe cards;
    private final DiskProbe disk;
    private final WaitProbe waits;
    private final Turns turns;
    private final SamplingContext context;
    private final List<JobProbe> probes;

    public JobMeter(SamplingContext context, JobShape job) {
        this.context = context;
        turns = new Turns(job.key());
        disk = new DiskProbe(context);
        processes = new ProcessProbe(context, job, turns, disk::openTmpfsBytes);
        waits = new WaitProbe(context, turns, processes::doesIo);
        cards = new GpuProbe(context.cards);
        probes = List.of(processes, waits, cards, disk);
    }

    /** Called before each report, with whether the job's pace has been steady. */
    public void planReport(boolean steady) {
        turns.next(steady && !waits.isEager() && !cards.holdsCards(), waits.threads(), context.threadsOfJobs);
    }

    int threads() {
        return waits.threads();
    }

    /** Whether its cgroup has risen past what has been seen, or it has a part that needs a closer look. */
    public boolean mayHaveNewPeak() {
        return processes.mayHaveNewPeak();
    }

    /** Reads the sources that are due. Returns the job's memory, or null if that has not changed. */
    public @Nullable MemoryReading tick(JobShape job, Moment now, ReadDepth depth) {
        for (JobProbe probe : probes) {
            if (probe.source().isDueAt(depth)) {
                probe.read(job, now, depth);
            }
        }
        return processes.change();
    }

    public Measurement measurement(JobShape job, Moment now) {
        Measurement.Builder report = new Measurement.Builder();
        probes.forEach(probe -> probe.addTo(report, job, now));
        return report.build();
    }

    void addProblemsTo(Map<Source, String> problems) {
        for (JobProbe probe : probes) {
            String problem = probe.problem();
            if (problem != null) {
                problems.put(probe.source(), problem);
            }
        }
    }

    public boolean holdsCards() {
        return cards.holdsCards();
    }

    public boolean hasWalked() {
        return disk.hasWalked();
    }

    /** Waits for one more walk of scratch, and takes in the counters that a parent gets of its child. */
    public void takeLastLook(JobShape job, Reaped reaped, Moment now) {
        processes.takeIn(reaped);
        disk.walkOnceMore(job, now);
    }

    @Override
    public void close() {
        probes.forEach(JobProbe::close);
    }
}
