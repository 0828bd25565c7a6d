package org.slotmeter.agent.sample;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Container;
import org.slotmeter.agent.discover.OwnCgroup;
import org.slotmeter.agent.discover.ProcessTree;
import org.slotmeter.agent.docker.ContainerStats;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.agent.kernel.MemoryStat;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Pace;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Sizes;

/** Measures one part of a job from the best source that it has: its cgroup, else the engine's API, else /proc. */
final class PartMeter implements AutoCloseable {
    private final Instruments instruments;
    private final ProcessTree tree;
    private final PartReading.Role role;
    private final @Nullable Container container;
    private final ProcessMeter processes;
    private @Nullable CgroupMeter cgroup;
    private @Nullable ContainerStats apiStats;
    private @Nullable OomKill kill;
    private Activity fromEarlierCgroups = Activity.UNKNOWN;
    private long openTmpfsBytes;
    private int cgroupChanges;

    PartMeter(Instruments instruments, ProcessTree tree, PartReading.Role role) {
        this(instruments, tree, role, null);
    }

    PartMeter(Instruments instruments, Container container) {
        this(
                instruments,
                container.tree(),
                container.isJobItself() ? PartReading.Role.TRACKED : PartReading.Role.OUTSIDE,
                container);
    }

    private PartMeter(Instruments instruments, ProcessTree tree, PartReading.Role role, @Nullable Container container) {
        this.role = role;
        this.instruments = instruments;
        this.tree = tree;
        this.container = container;
        this.processes = new ProcessMeter(instruments);
    }

    ProcessMeter processes() {
        return processes;
    }

    boolean hasCgroup() {
        return cgroup != null;
    }

    /** Returns whether anything changed. */
    boolean update(Moment now, Pace pace, long tmpfsBytes) {
        boolean reportDue = pace == Pace.REPORT;
        boolean fresh = followCgroup();
        if (pace == Pace.GLANCE && !fresh && cgroup != null && !cgroup.hasNewPeak()) {
            return false;
        }
        boolean changed = fresh || tmpfsBytes != openTmpfsBytes;
        openTmpfsBytes = tmpfsBytes;
        MemoryStat before = cgroup == null ? null : cgroup.stat();
        if (cgroup != null) {
            changed |= cgroup.update(now, reportDue || fresh);
            kill = cgroup.kill() == null ? kill : cgroup.kill();
        } else if (container != null) {
            ContainerStats stats = container.live().stats();
            changed |= !Objects.equals(stats, apiStats);
            apiStats = stats != null && stats.usage() <= instruments.capacity ? stats : null;
        }
        if (kill == null && container != null && container.live().wasOomKilled()) {
            Long limit = container.live().facts().limit().bytes();
            kill = new OomKill(
                    now,
                    limit == null ? Ending.OomScope.HOST : Ending.OomScope.JOB_LIMIT,
                    limit != null && limit <= instruments.capacity ? limit : null);
            changed = true;
        }
        MemoryStat stat = cgroup == null ? null : cgroup.stat();
        boolean cgroupSuffices = tree.isDefinedByCgroup() && stat != null && (stat.seesSwap() || !changed);
        boolean justRemoved = before != null && stat == null;
        if (!cgroupSuffices || reportDue || fresh || justRemoved || processes.isAwaitingShares()) {
            tree.refresh(reportDue);
            changed |= processes.update(tree, now, reportDue, stat == null || !tree.isDefinedByCgroup());
        }
        return changed;
    }

    private boolean followCgroup() {
        OwnCgroup own = tree.cgroup();
        if (tree.cgroupChanges() == cgroupChanges) {
            return false;
        }
        if (cgroup != null) {
            fromEarlierCgroups = Activities.sum(fromEarlierCgroups, cgroup.activity());
            cgroup.close();
        }
        cgroup = own == null ? null : new CgroupMeter(instruments, own);
        cgroupChanges = tree.cgroupChanges();
        return true;
    }

    PartReading reading() {
        ProcessTotals totals = processes.totals();
        MemoryStat stat = cgroup == null ? null : cgroup.stat();
        Limit limit = cgroup != null
                ? cgroup.limit()
                : container != null ? container.live().facts().limit() : Limit.UNKNOWN;
        if (cgroup != null && stat != null && !wasChargedElsewhere(stat)) {
            Charge charge = stat.charge();
            if (!stat.seesSwap()) {
                charge = charge.plus(new Charge(0, 0, totals.charge().swap(), 0, 0, 0, 0));
            }
            return new PartReading(
                    role,
                    cgroup.own().cgroup().unified() ? MemorySource.CGROUP_V2 : MemorySource.CGROUP_V1,
                    charge,
                    cgroup.current(),
                    limit,
                    requireNonNullElse(cgroup.upperBound(), totals.highWater()),
                    totals,
                    stat.seesKernel() ? Set.of() : Set.of(BlindSpot.KERNEL));
        }
        if (cgroup == null && container != null) {
            return fromApi(limit);
        }
        Charge charge = totals.charge();
        // A tmpfs file that is open may be mapped too, so the larger figure stands for both.
        charge = charge.plus(new Charge(0, Math.max(0, openTmpfsBytes - charge.shared()), 0, 0, 0, 0, 0));
        Set<BlindSpot> blind = EnumSet.of(BlindSpot.PROC, BlindSpot.SHORT_LIVED);
        if (processes.wasDenied()) {
            blind.add(BlindSpot.DENIED);
        }
        long upper = Math.max(totals.highWater(), cgroup == null ? 0 : Sizes.orZero(cgroup.upperBound()));
        return new PartReading(
                role,
                MemorySource.PROC,
                charge.used() <= instruments.capacity ? charge : null,
                null,
                limit,
                upper,
                totals,
                blind);
    }

    /** Pages stay charged where they were first touched, so a process that was moved in can hold more than its cgroup. */
    private boolean wasChargedElsewhere(MemoryStat stat) {
        long charged = stat.charge().used();
        return !tree.isDefinedByCgroup() && processes.totals().charge().used() > charged + charged / 10 + 16 * MIB;
    }

    private PartReading fromApi(Limit limit) {
        ContainerStats stats = apiStats;
        if (stats == null) {
            return new PartReading(role, MemorySource.DOCKER_API, null, null, limit, 0, ProcessTotals.NONE, Set.of());
        }
        long upper = stats.peak() != null && stats.peak() <= instruments.capacity ? stats.peak() : 0;
        MemoryStat stat = stats.stat();
        Set<BlindSpot> blind = stat == null
                ? Set.of(BlindSpot.SWAP, BlindSpot.NO_BREAKDOWN)
                : stat.seesKernel() ? Set.of(BlindSpot.SWAP) : Set.of(BlindSpot.SWAP, BlindSpot.KERNEL);
        return new PartReading(
                role, MemorySource.DOCKER_API, stats.charge(), stats.usage(), limit, upper, ProcessTotals.NONE, blind);
    }

    Activity activity() {
        if (cgroup != null) {
            return Activities.latest(Activities.sum(fromEarlierCgroups, cgroup.activity()), processes.activity());
        }
        if (container == null) {
            return Activities.latest(fromEarlierCgroups, processes.activity());
        }
        MemoryStat stat = apiStats == null ? null : apiStats.stat();
        return new Activity(
                apiStats == null ? null : apiStats.cpuMillis(),
                stat == null ? null : stat.majorFaults(),
                null,
                null,
                null,
                kill == null ? null : 1L);
    }

    /** To the job, the limit of a container that it started itself is a child's. */
    @Nullable
    OomKill kill() {
        boolean childs = kill != null && kill.scope() == Ending.OomScope.JOB_LIMIT && role == PartReading.Role.OUTSIDE;
        return kill != null && childs ? new OomKill(kill.at(), Ending.OomScope.CHILD_LIMIT, kill.provenBytes()) : kill;
    }

    @Override
    public void close() {
        if (cgroup != null) {
            cgroup.close();
        }
    }
}
