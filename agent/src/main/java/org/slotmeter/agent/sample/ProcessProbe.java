package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Figure.IO_READ;
import static org.slotmeter.protocol.model.Figure.IO_WRITTEN;
import static org.slotmeter.protocol.model.Figure.STALL_FULL;
import static org.slotmeter.protocol.model.Figure.STALL_SOME;
import static org.slotmeter.protocol.model.Figure.THREADS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobPart;
import org.slotmeter.agent.discover.JobShape;
import org.slotmeter.agent.discover.Pilots;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.Source;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Sizes;

/** Reads the memory and the counters of a job's own processes, its ssh sessions and its containers. */
final class ProcessProbe implements JobProbe {
    private static final int LARGEST_PROCESSES = 5;
    private static final Comparator<ProcessUse> LARGEST_FIRST =
            Comparator.comparingLong(ProcessUse::usedBytes).reversed();

    private final SamplingContext context;
    private final LongSupplier openTmpfsBytes;
    private final Pilots pilots;
    private final Turns turns;
    private final PartMeter own;

    /** Most jobs never have a part besides their own processes. */
    private final Map<Object, PartMeter> meters = new LinkedHashMap<>();

    private Figures ofFormerParts = Figures.NONE;
    private Figures counters = Figures.NONE;
    private MemoryReading memory = MemoryReading.NONE;
    private boolean changed;
    private boolean hasHadProcesses;
    private boolean hasHadCgroup;
    private boolean hasHadContainer;

    ProcessProbe(SamplingContext context, JobShape job, Turns turns, LongSupplier openTmpfsBytes) {
        this.turns = turns;
        JobPart ownProcesses = job.parts().get(0);
        this.context = context;
        this.openTmpfsBytes = openTmpfsBytes;
        pilots = new Pilots(context.machine);
        own = new PartMeter(context, ownProcesses, turns, job.started());
        meters.put(ownProcesses.id(), own);
    }

    @Override
    public Source source() {
        return context.kernel;
    }

    @Override
    public void read(JobShape job, Moment now, ReadDepth depth) {
        changed = false;
        for (JobPart part : job.parts()) {
            PartMeter meter = meters.get(part.id());
            if (meter == null) {
                meter = new PartMeter(context, part, turns, job.started());
                if (part.role() == JobPart.Role.ESCAPED) {
                    meter.ledger().descendFrom(own.ledger());
                }
                meters.put(part.id(), meter);
                changed = true;
            }
            changed |=
                    meter.update(part, now, depth, meter == own && !own.hasCgroup() ? openTmpfsBytes.getAsLong() : 0);
            hasHadContainer |= part.container() != null;
        }
        hasHadProcesses |= own.processes().totals().count() > 0;
        hasHadCgroup |= own.hasCgroup();
        if (meters.size() > job.parts().size()) {
            dropPartsMissingFrom(job);
        }
        if (changed) {
            memory = sumOfParts();
        }
    }

    private void dropPartsMissingFrom(JobShape job) {
        for (PartMeter meter : List.copyOf(meters.values())) {
            if (!job.parts().contains(meter.part())) {
                ofFormerParts = withCountersOf(meter, ofFormerParts);
                meters.remove(meter.part().id());
                meter.close();
            }
        }
    }

    private static Figures withCountersOf(PartMeter meter, Figures sum) {
        return meter.part().isCountedElsewhere() ? sum : plus(sum, meter.counters());
    }

    private static Figures plus(Figures sum, Figures more) {
        return sum.equals(Figures.NONE) ? more : sum.combine(more, Sizes::sum);
    }

    private MemoryReading sumOfParts() {
        List<PartReading> parts = new ArrayList<>();
        OomKill kill = memory.kill();
        for (PartMeter meter : meters.values()) {
            JobPart part = meter.part();
            boolean holdsMemory = part.container() == null
                    ? meter.processes().totals().count() > 0
                    : part.isRunning() && !part.isCountedElsewhere();
            if (meter != own && holdsMemory) {
                parts.add(meter.reading());
            }
            OomKill its = meter.kill();
            kill = kill == null || (its != null && its.at().nanos() - kill.at().nanos() >= 0) ? its : kill;
        }
        if (hasHadProcesses || (hasHadContainer && parts.isEmpty())) {
            parts.add(0, own.reading());
        }
        return new MemoryReading(parts, kill);
    }

    /** What the last read found; null if that was no change. */
    @Nullable
    MemoryReading change() {
        return changed ? memory : null;
    }

    boolean mayHaveNewPeak() {
        return meters.size() > 1 || own.hasNewPeak();
    }

    void takeIn(Reaped reaped) {
        own.ledger().raiseTo(reaped);
    }

    boolean doesIo() {
        for (PartMeter meter : meters.values()) {
            if (meter.ledger().doesIo()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void addTo(Measurement.Builder report, JobShape job, Moment now) {
        Figures sum = ofFormerParts;
        List<ProcessUse> processes = new ArrayList<>();
        for (PartMeter meter : meters.values()) {
            sum = withCountersOf(meter, sum);
            if (!meter.part().isCountedElsewhere()) {
                processes.addAll(meter.processes().processes());
            }
            JobPart.InContainer container = meter.part().container();
            if (container != null && container.running()) {
                report.containers.add(container.using(meter.reading().charge()));
            }
        }
        // What is written falls when a file is deleted before it has reached storage.
        counters = counters.combine(sum, Sizes::max).taking(figure -> figure == IO_WRITTEN, sum);
        if (sum.get(STALL_SOME) == null) {
            // Pressure can be turned off, and a frozen total would read as no stalls.
            counters = counters.toBuilder()
                    .set(STALL_SOME, null)
                    .set(STALL_FULL, null)
                    .build();
        }
        report.setKnown(counters);
        report.set(IO_READ, counters.get(IO_READ), "the I/O of its processes could not be read");
        long threads = job.processes().stream().mapToLong(ProcStat::threads).sum();
        report.set(THREADS, threads == 0 ? null : threads);
        processes.sort(LARGEST_FIRST);
        report.largestProcesses = List.copyOf(processes.subList(0, Math.min(LARGEST_PROCESSES, processes.size())));
        report.payloads = pilots.payloads(
                own.part().members().list(JobPart.Freshness.LAST).processes(), own.processes()::usedBy);
        report.memory = memory;
        report.mode = mode(job);
        addBlindSpots(report.blindSpots, job);
        MemoryFigures.addTo(report, job.dockerUniverse(), now);
    }

    private void addBlindSpots(Set<BlindSpot> blind, JobShape job) {
        memory.parts().forEach(part -> blind.addAll(part.blindSpots()));
        if (blind.contains(BlindSpot.PROC) && job.canLoseDaemons()) {
            blind.add(BlindSpot.DAEMONS);
        }
        if (job.hasUnmatchedContainerClient()) {
            blind.add(BlindSpot.CONTAINER);
        }
        if (own.processes().sharesAreOverdue()) {
            blind.add(BlindSpot.STALE_SHARES);
        }
    }

    private Mode mode(JobShape job) {
        boolean unified = context.machine.cgroups().isUnified();
        if (job.dockerUniverse()) {
            return unified ? Mode.DOCKER_V2 : Mode.DOCKER_V1;
        }
        return !hasHadCgroup ? Mode.NO_CGROUP : unified ? Mode.CGROUP_V2 : Mode.CGROUP_V1;
    }

    @Override
    public @Nullable String problem() {
        return memory.parts().stream().anyMatch(part -> part.blindSpots().contains(BlindSpot.DENIED))
                ? "the smaps of some jobs are closed to this user, which needs CAP_SYS_PTRACE"
                : null;
    }

    @Override
    public void close() {
        meters.values().forEach(PartMeter::close);
    }
}
