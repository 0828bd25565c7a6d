package org.slotmeter.agent.discover;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.docker.ContainerFacts;
import org.slotmeter.agent.docker.LiveContainer;
import org.slotmeter.agent.kernel.Cgroup;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Text;

/** A container that belongs to a job. */
public final class Container implements AutoCloseable {
    private final Machine machine;
    private final LiveContainer live;
    private final List<String> evidence;
    private final boolean jobItself;
    private final ProcessTree tree;
    private final int pid;

    Container(Machine machine, LiveContainer live, List<String> evidence, boolean jobItself) {
        this.machine = machine;
        this.live = live;
        this.evidence = evidence;
        this.jobItself = jobItself;
        this.tree = new ProcessTree(machine.proc());
        this.pid = live.facts().pid();
        findCgroup();
    }

    /** The cgroup must carry the container's id: an engine in another PID namespace gives a pid that is someone else's here. */
    private void findCgroup() {
        ProcStat init = pid > 0 ? machine.proc().stat(pid) : null;
        Cgroup current = init == null ? null : machine.cgroups().of(init);
        int id = current == null ? -1 : current.path().indexOf(live.facts().id());
        if (current != null && id >= 0) {
            int end = current.path().indexOf('/', id);
            Cgroup top = end < 0 ? current : machine.cgroups().at(current.path().substring(0, end));
            tree.setCgroup(top.isMeasurable() ? new OwnCgroup(top, false) : null, true);
        }
    }

    public LiveContainer live() {
        return live;
    }

    public ProcessTree tree() {
        return tree;
    }

    /** True in the Docker universe; false for one that the job started itself. */
    public boolean isJobItself() {
        return jobItself;
    }

    /** Whether its memory is already counted with the job's own processes, as a rootless container's can be. */
    public boolean isInside(ProcessTree job) {
        OwnCgroup mine = tree.cgroup();
        OwnCgroup theirs = job.cgroup();
        return theirs == null
                ? job.contains(pid)
                : mine != null && theirs.cgroup().contains(mine.cgroup());
    }

    @Nullable
    Integer pid() {
        return pid > 0 ? pid : null;
    }

    public ContainerUse describe(@Nullable Long usedBytes) {
        return describe(live.facts(), evidence, usedBytes, live.layerBytes());
    }

    static ContainerUse describe(
            ContainerFacts facts, List<String> evidence, @Nullable Long usedBytes, @Nullable Long layerBytes) {
        return new ContainerUse(
                facts.id(),
                Text.printable(facts.name()),
                Text.printable(facts.image()),
                evidence,
                usedBytes,
                layerBytes);
    }

    @Override
    public void close() {
        tree.close();
        live.release();
    }
}
