package org.slotmeter.agent.discover;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.TrackedProcess;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Pace;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.security.Sha256;

/** One run, for as long as the process that anchors it lives: a starter, or a watched process. */
public abstract sealed class Job implements AutoCloseable permits StarterJob, WatchedJob {
    private static final int KEY_LENGTH = 24;
    private static final Duration CLOCK_ERROR = Duration.ofSeconds(2);

    final Machine machine;
    final TrackedProcess anchor;
    final ProcessTree tree;
    final ProcessTree sessions;
    final ProcessTree escaped;
    final List<Container> containers = new ArrayList<>();

    private final String key;
    private final Moment started;
    private final boolean startIsKnown;

    /**
     * Takes up a run.
     *
     * @param age how long it has run; null if that is unknown
     */
    Job(Machine machine, ProcStat anchor, @Nullable Duration age, Moment now) {
        this.machine = machine;
        this.anchor = machine.proc().track(anchor).exactly();
        this.tree = new ProcessTree(machine.proc());
        this.sessions = new ProcessTree(machine.proc());
        this.escaped = new ProcessTree(machine.proc());
        this.key = keyOf(machine.host(), anchor);
        this.started = age == null ? now : now.plus(age.negated());
        this.startIsKnown = age != null;
    }

    private static String keyOf(Host host, ProcStat anchor) {
        return Sha256.hexOf(String.join(
                        "\n",
                        host.name(),
                        host.bootId(),
                        Integer.toString(anchor.pid()),
                        Long.toString(anchor.startTicks())))
                .substring(0, KEY_LENGTH);
    }

    public String key() {
        return key;
    }

    public Moment started() {
        return started;
    }

    public ProcessTree tree() {
        return tree;
    }

    /** What {@code condor_ssh_to_job} runs, unless that is in the job's own cgroup. */
    public ProcessTree sessions() {
        return sessions;
    }

    /** What the job forked before its starter moved it into its cgroup. HTCondor neither counts nor limits those. */
    public ProcessTree escaped() {
        return escaped;
    }

    public List<Container> containers() {
        return containers;
    }

    public boolean runsContainerClient() {
        return Stream.concat(tree.processes().stream(), escaped.processes().stream())
                .anyMatch(process -> ContainerClient.isClientName(process.name()));
    }

    /** Reads its processes again, wherever their cgroup is. */
    List<ProcStat> refreshedProcesses(boolean evenIfAsleep) {
        tree.refresh(evenIfAsleep);
        escaped.refresh(evenIfAsleep);
        List<ProcStat> processes = tree.processes();
        processes.addAll(escaped.processes());
        return processes;
    }

    boolean stillRuns(Pace pace) {
        return pace == Pace.GLANCE || anchor.refresh(pace == Pace.REPORT);
    }

    /** The scratch directory, as the host names it. */
    public abstract @Nullable String scratch();

    /** The scratch directory, as this process can reach it. */
    public abstract @Nullable Path scratchPath();

    /** Whether a starter made its scratch directory. */
    public boolean hasSlot() {
        return this instanceof StarterJob;
    }

    public abstract Description describe(Moment now);

    /** Changes whenever its identity may have, and costs less than a description. */
    public abstract int revision();

    /** Whether HTCondor runs it in a container, so that it has no processes of its own to measure. */
    public abstract boolean isDockerUniverse();

    /** How it ended; null while a record of that may yet be written. */
    public abstract @Nullable Epilogue epilogue(Moment endedAt, Moment now);

    /** Called at every tick while it runs. */
    abstract void update(List<ProcStat> newborn, Moment now, boolean reportDue);

    /** False where its start is unknown, as in a recording. */
    boolean startedAfter(Instant time) {
        return time.isBefore(notBefore());
    }

    @Override
    public void close() {
        anchor.close();
        tree.close();
        sessions.close();
        escaped.close();
        containers.forEach(Container::close);
    }

    /** No container of its can be older. */
    Instant notBefore() {
        return startIsKnown ? started.wall().minus(CLOCK_ERROR) : Instant.MIN;
    }

    /** Whether a daemon that it starts can go unnoticed, where it has no cgroup. */
    public abstract boolean canLoseDaemons();
}
