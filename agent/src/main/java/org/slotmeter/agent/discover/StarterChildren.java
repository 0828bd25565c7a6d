package org.slotmeter.agent.discover;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.work.Moment;

/** Tells a starter's job from the starter's helpers, and puts the job's processes into its tree. */
final class StarterChildren {
    /** The process that the job began with. */
    record First(ProcStat process, @Nullable String owner, Moment seenAt) {}

    private final Machine machine;
    private final Startd startd;
    private final ProcessTree tree;
    private final Map<Integer, ProcStat> beforeExec = new LinkedHashMap<>();
    private @Nullable First first;
    private boolean hasDockerClient;

    StarterChildren(Machine machine, Startd startd, ProcessTree tree) {
        this.machine = machine;
        this.startd = startd;
        this.tree = tree;
    }

    @Nullable
    First first() {
        return first;
    }

    /** Whether the starter itself has run one, as it does for the Docker universe. */
    boolean hasDockerClient() {
        return hasDockerClient;
    }

    void update(ProcStat starter, List<ProcStat> newborn, Moment now) {
        for (ProcStat process : newborn) {
            if (process.parent() == starter.pid()) {
                beforeExec.put(process.pid(), process);
            }
        }
        if (beforeExec.isEmpty()) {
            return;
        }
        for (ProcStat earlier : List.copyOf(beforeExec.values())) {
            ProcStat child = machine.proc().stat(earlier.pid());
            if (child == null || !child.isSameProcess(earlier) || child.hasExited()) {
                beforeExec.remove(earlier.pid());
            } else if (!child.forkedOnly() || !child.name().startsWith("condor_start")) {
                beforeExec.remove(earlier.pid());
                admit(starter, child, now);
            }
        }
    }

    private void admit(ProcStat starter, ProcStat child, Moment now) {
        ProcStatus status = machine.proc().status(child);
        if (status == null) {
            return;
        }
        if (startd.isDaemonUser(status.realUid()) && ContainerClient.isClientName(child.name())) {
            hasDockerClient = true;
            return;
        }
        // A starter gives its job a session of its own, unless told not to. Its helpers stay in the starter's.
        if (child.session() == starter.session()
                && (first != null || hasDockerClient || child.name().equals("rm"))) {
            return;
        }
        tree.add(child);
        // A test of the container runtime can come before the job, and a job that checkpoints is started again.
        if (!firstIsRunning()) {
            first = new First(child, machine.ownerOf(child), now);
            tree.setCgroup(null, false);
        }
    }

    private boolean firstIsRunning() {
        ProcStat now =
                first == null ? null : machine.proc().stat(first.process().pid());
        return first != null && now != null && now.isSameProcess(first.process()) && !now.hasExited();
    }
}
