package org.slotmeter.agent.sample;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Container;
import org.slotmeter.agent.discover.Job;
import org.slotmeter.agent.discover.Pilots;
import org.slotmeter.agent.discover.ProcessTree;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Pace;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Sizes;

/** Measures one job: its own processes, its ssh sessions, its containers and its disk. */
public final class JobMeter implements AutoCloseable {
    private static final int LARGEST_PROCESSES = 5;
    private static final Comparator<ProcessUse> LARGEST_FIRST =
            Comparator.comparingLong(ProcessUse::usedBytes).reversed();

    /** An engine's word that a container was killed for memory can come after the container has gone. */
    private static final Duration AFTER_STOP = Duration.ofSeconds(2);

    private final Instruments instruments;
    private final Job job;
    private final PartMeter own;

    /** The job's processes that are outside its own cgroup. Most jobs never have any. */
    private final Map<ProcessTree, PartMeter> apart = new LinkedHashMap<>();

    private final Map<Container, PartMeter> containers = new LinkedHashMap<>();
    private final Map<Container, Moment> stoppedAt = new HashMap<>();

    /** Those that are counted with the job's own processes. Once one has stopped, that cannot be told any more. */
    private final Set<Container> inside = new HashSet<>();

    private final DiskMeter disk;
    private final Pilots pilots;
    private final Supplier<List<ProcStat>> allProcesses = this::allProcesses;
    private Activity ofStoppedContainers = Activity.UNKNOWN;
    private Activity activity = Activity.UNKNOWN;
    private MemoryReading memory = new MemoryReading(List.of(), null);
    private boolean hasHadProcesses;
    private boolean hasHadCgroup;
    private boolean hasHadContainer;

    public JobMeter(Instruments instruments, Job job) {
        this.instruments = instruments;
        this.job = job;
        own = new PartMeter(instruments, job.tree(), PartReading.Role.TRACKED);
        apart.put(job.sessions(), new PartMeter(instruments, job.sessions(), PartReading.Role.SESSIONS));
        apart.put(job.escaped(), new PartMeter(instruments, job.escaped(), PartReading.Role.ESCAPED));
        disk = new DiskMeter(instruments);
        pilots = new Pilots(instruments.machine);
    }

    /** Reads the cheap counters, and the rest if a report is due. Null if nothing changed. */
    public @Nullable MemoryReading tick(Moment now, Pace pace) {
        boolean changed = own.update(now, pace, own.hasCgroup() ? 0 : disk.openTmpfsBytes());
        hasHadProcesses |= own.processes().totals().count() > 0;
        hasHadCgroup |= own.hasCgroup();
        for (Map.Entry<ProcessTree, PartMeter> each : apart.entrySet()) {
            changed |= each.getKey().hasBeenUsed() && each.getValue().update(now, pace, 0);
        }
        changed |= !job.containers().isEmpty() && updateContainers(now, pace);
        disk.update(job, allProcesses, now, pace == Pace.REPORT);
        if (!changed) {
            return null;
        }
        List<PartReading> parts = new ArrayList<>();
        containers.forEach((container, meter) -> {
            if (container.live().isRunning() && !container.isInside(job.tree())) {
                parts.add(meter.reading());
            }
        });
        if (hasHadProcesses || (hasHadContainer && parts.isEmpty())) {
            parts.add(0, own.reading());
        }
        OomKill kill = later(memory.kill(), own.kill());
        for (Map.Entry<ProcessTree, PartMeter> each : apart.entrySet()) {
            if (!each.getKey().members().isEmpty()) {
                parts.add(each.getValue().reading());
            }
            kill = later(kill, each.getValue().kill());
        }
        for (PartMeter meter : containers.values()) {
            kill = later(kill, meter.kill());
        }
        memory = new MemoryReading(parts, kill);
        return memory;
    }

    private static @Nullable OomKill later(@Nullable OomKill a, @Nullable OomKill b) {
        return a == null || (b != null && b.at().nanos() - a.at().nanos() >= 0) ? b : a;
    }

    private boolean updateContainers(Moment now, Pace pace) {
        boolean changed = false;
        for (Container container : List.copyOf(job.containers())) {
            hasHadContainer = true;
            changed |= !containers.containsKey(container);
            PartMeter meter = containers.computeIfAbsent(container, each -> new PartMeter(instruments, each));
            changed |= meter.update(now, pace, 0);
            if (container.isInside(job.tree())) {
                inside.add(container);
            }
            if (!container.live().isRunning()) {
                changed |= stoppedAt.putIfAbsent(container, now) == null;
                if (now.isAtLeast(AFTER_STOP, stoppedAt.getOrDefault(container, now)) && !changed) {
                    if (!inside.remove(container)) {
                        ofStoppedContainers = Activities.sum(ofStoppedContainers, meter.activity());
                    }
                    meter.close();
                    container.close();
                    containers.remove(container);
                    stoppedAt.remove(container);
                    job.containers().remove(container);
                }
            }
        }
        return changed;
    }

    private List<ProcStat> allProcesses() {
        List<ProcStat> processes = job.tree().processes();
        apart.keySet().forEach(tree -> processes.addAll(tree.processes()));
        job.containers().forEach(container -> processes.addAll(container.tree().processes()));
        return processes;
    }

    /** Whether its figures suffer because the agent may not read its processes. */
    public boolean wasDenied() {
        return memory.parts().stream().anyMatch(part -> part.blindSpots().contains(BlindSpot.DENIED));
    }

    public boolean hasWalked() {
        return disk.reading().footprint() != null;
    }

    /** Waits for one more walk of scratch, and takes in the counters that a parent gets of its child. */
    public void takeLastLook(Activity reaped, Moment now) {
        activity = Activities.latest(activity, reaped);
        disk.walkOnceMore(job, now);
    }

    public Measurement measurement() {
        Activity sum = Activities.sum(ofStoppedContainers, own.activity());
        List<ProcessUse> processes = own.processes().processes();
        for (Map.Entry<ProcessTree, PartMeter> each : apart.entrySet()) {
            if (each.getKey().hasBeenUsed()) {
                sum = Activities.sum(sum, each.getValue().activity());
                processes.addAll(each.getValue().processes().processes());
            }
        }
        List<ContainerUse> uses = new ArrayList<>();
        for (Map.Entry<Container, PartMeter> each : containers.entrySet()) {
            PartMeter meter = each.getValue();
            if (!inside.contains(each.getKey())) {
                sum = Activities.sum(sum, meter.activity());
                processes.addAll(meter.processes().processes());
            }
            if (each.getKey().live().isRunning()) {
                Charge charge = meter.reading().charge();
                uses.add(each.getKey().describe(charge == null ? null : charge.used()));
            }
        }
        activity = Activities.updated(activity, sum);
        processes.sort(LARGEST_FIRST);
        return new Measurement(
                memory,
                withLayers(disk.reading(), uses),
                activity,
                mode(),
                List.copyOf(processes.subList(0, Math.min(LARGEST_PROCESSES, processes.size()))),
                uses,
                pilots.payloads(job.tree().processes(), own.processes()::usedBy),
                blindSpots());
    }

    private static DiskReading withLayers(DiskReading reading, List<ContainerUse> uses) {
        DiskFootprint scratch = reading.footprint();
        if (scratch == null || uses.isEmpty()) {
            return reading;
        }
        long layers =
                uses.stream().mapToLong(use -> Sizes.orZero(use.layerBytes())).sum();
        return new DiskReading(
                scratch.withOutsideScratch(scratch.deleted(), layers),
                reading.mostUsed(),
                reading.walkedAt(),
                reading.fileSystem(),
                reading.complete(),
                "");
    }

    private Set<BlindSpot> blindSpots() {
        Set<BlindSpot> blind = EnumSet.noneOf(BlindSpot.class);
        memory.parts().forEach(part -> blind.addAll(part.blindSpots()));
        if (blind.contains(BlindSpot.PROC) && job.canLoseDaemons()) {
            blind.add(BlindSpot.DAEMONS);
        }
        if (containers.isEmpty() && job.runsContainerClient()) {
            blind.add(BlindSpot.CONTAINER);
        }
        if (own.processes().sharesAreOverdue()) {
            blind.add(BlindSpot.STALE_SHARES);
        }
        if (!disk.reading().complete()) {
            blind.add(BlindSpot.UNREAD_DIRECTORIES);
        }
        return blind;
    }

    private Mode mode() {
        boolean unified = instruments.machine.cgroups().isUnified();
        if (job.isDockerUniverse()) {
            return unified ? Mode.DOCKER_V2 : Mode.DOCKER_V1;
        }
        return !hasHadCgroup ? Mode.NO_CGROUP : unified ? Mode.CGROUP_V2 : Mode.CGROUP_V1;
    }

    @Override
    public void close() {
        own.close();
        apart.values().forEach(PartMeter::close);
        containers.values().forEach(PartMeter::close);
    }
}
