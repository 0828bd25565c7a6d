package org.slotmeter.agent.discover;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Cgroup;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.work.Errand;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.htcondor.ads.JobAd;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.protocol.model.Identity;

/** What one {@code condor_starter} runs. The starter itself and its helpers are no part of it. */
final class StarterJob extends Job {
    private static final Duration SETTLING = Duration.ofSeconds(5);
    private static final Duration HISTORY_WAIT = Duration.ofMinutes(1);

    /** A node with no history file has either kept none, or is about to write its first. */
    private static final Duration FIRST_HISTORY_WAIT = Duration.ofSeconds(10);

    private static final Duration SANDBOX_RETRY = Duration.ofSeconds(2);

    private final Startd startd;
    private final StarterArguments arguments;
    private final String scratch;
    private final Moment foundAt;
    private final Map<Integer, ProcStat> childrenBeforeExec = new LinkedHashMap<>();
    private final Errand<Sandbox> sandboxRead;
    private final Errand<Epilogue> epilogueRead;
    private final Strays strays;

    private @Nullable ProcStat first;
    private @Nullable String firstOwner;
    private Moment firstSeenAt;
    private long starterVirtualBytes;
    private boolean hasDockerClient;
    private boolean jobAdIsWhole;
    private Sandbox sandbox = Sandbox.EMPTY;
    private @Nullable Moment sandboxReadAt;
    private @Nullable Moment epilogueReadAt;
    private @Nullable SlotAd verifiedSlot;
    private Moment verifiedAt;
    private int revision;

    StarterJob(
            Machine machine, Startd startd, ProcStat starter, StarterArguments arguments, String scratch, Moment now) {
        super(machine, starter, now);
        this.startd = startd;
        this.arguments = arguments;
        this.scratch = scratch;
        foundAt = now;
        firstSeenAt = now;
        verifiedAt = now;
        sandboxRead = machine.reads().errand();
        epilogueRead = machine.reads().errand();
        strays = new Strays(machine, starter);
    }

    Startd startd() {
        return startd;
    }

    @Override
    public int revision() {
        return revision + containers.size();
    }

    boolean isVerified() {
        return verifiedSlot != null;
    }

    @Override
    void update(List<ProcStat> newborn, Moment now, boolean reportDue) {
        starterVirtualBytes = Math.max(starterVirtualBytes, anchor.stat().virtualBytes());
        if (!newborn.isEmpty() || !childrenBeforeExec.isEmpty()) {
            admitChildren(newborn, now);
        }
        tree.adopt(newborn);
        ProcStat leader = first;
        if (leader != null && tree.cgroup() == null) {
            // Some versions move the job into its cgroup only after it has started.
            if (reportDue || !now.isAtLeast(SETTLING, firstSeenAt)) {
                findCgroup(leader);
            }
            if (tree.cgroup() == null) {
                strays.adoptInto(tree, leader, newborn);
            }
        }
        readSandbox(now, reportDue);
    }

    private void admitChildren(List<ProcStat> newborn, Moment now) {
        newborn.stream()
                .filter(process -> process.parent() == anchor.stat().pid())
                .forEach(child -> childrenBeforeExec.put(child.pid(), child));
        for (ProcStat earlier : List.copyOf(childrenBeforeExec.values())) {
            ProcStat child = machine.proc().stat(earlier.pid());
            if (child == null || !child.isSameProcess(earlier) || child.hasExited()) {
                childrenBeforeExec.remove(earlier.pid());
            } else if (!child.forkedOnly() || !child.name().startsWith("condor_start")) {
                childrenBeforeExec.remove(earlier.pid());
                admit(child, now);
            }
        }
    }

    private void admit(ProcStat child, Moment now) {
        ProcStatus status = machine.proc().status(child);
        if (status == null) {
            return;
        }
        if (startd.isDaemonUser(status.realUid()) && ContainerClient.isClientName(child.name())) {
            hasDockerClient = true;
            return;
        }
        // A starter gives its job a session of its own, unless told not to; the helpers that clean up stay in the
        // starter's.
        boolean inStartersSession = child.session() == anchor.stat().session();
        if (inStartersSession
                && (first != null || hasDockerClient || child.name().equals("rm"))) {
            return;
        }
        tree.add(child);
        // A test of the container runtime can come before the job, and a job that checkpoints is started again.
        ProcStat earlier = first == null ? null : machine.proc().stat(first.pid());
        if (earlier == null || !earlier.isSameProcess(first) || earlier.hasExited()) {
            first = child;
            firstOwner = machine.ownerOf(child);
            revision++;
            firstSeenAt = now;
            tree.setCgroup(null, false);
        }
    }

    private void findCgroup(ProcStat leader) {
        Cgroup current = machine.cgroups().of(leader);
        Cgroup starters = machine.cgroups().of(anchor.stat());
        if (current == null || starters == null || current.contains(starters)) {
            return;
        }
        Cgroup top = machine.cgroups().at(topOfJob(current.path()));
        BasicFileAttributes attributes = top.attributes();
        boolean named = namesSlot(top.path().substring(top.path().lastIndexOf('/') + 1));
        if (attributes != null
                && top.isMeasurable()
                && !top.contains(starters)
                && (named || top.pids().stream().allMatch(tree::contains))) {
            boolean reused = startd.hasUsedBefore(top, attributes)
                    || startedAfter(attributes.lastModifiedTime().toInstant());
            tree.setCgroup(new OwnCgroup(top, reused), true);
        }
    }

    /** The outermost cgroup named for the slot: 24.8's slice rather than its scope, and never a child that the job made. */
    private String topOfJob(String path) {
        StringBuilder top = new StringBuilder();
        for (String part : path.substring(1).split("/", -1)) {
            top.append('/').append(part);
            if (namesSlot(part)) {
                break;
            }
        }
        return top.toString();
    }

    private boolean namesSlot(String cgroupName) {
        String slot = slotName();
        return slot != null && cgroupName.contains("_" + slot + "@");
    }

    private @Nullable String slotName() {
        return arguments.slot() != null || verifiedSlot == null ? arguments.slot() : verifiedSlot.name();
    }

    private void readSandbox(Moment now, boolean reportDue) {
        boolean awaited = !jobAdIsWhole
                && (sandboxReadAt == null
                        || !now.isAtLeast(SETTLING, foundAt)
                        || now.isAtLeast(SANDBOX_RETRY, sandboxReadAt));
        if (awaited || (reportDue && !startd.isRecent(verifiedSlot == null ? null : verifiedAt, now))) {
            Path path = scratchPath();
            sandboxReadAt = now;
            sandboxRead.start(() -> Sandbox.read(path));
        }
        Sandbox read = sandboxRead.collect();
        if (read != null) {
            // The starter may be half way through writing the job ad. Once two readings agree it is kept, before the
            // job can rewrite it.
            JobAd job = jobAdIsWhole || read.job() == null ? sandbox.job() : read.job();
            jobAdIsWhole |= job != null && job.globalId() != null && job.equals(sandbox.job());
            revision++;
            sandbox = new Sandbox(job, read.slot() == null ? sandbox.slot() : read.slot());
        }
    }

    /** Only an answer that was asked for while this starter ran can be about its job. */
    void consider(Startd.Answer answer) {
        if (answer.askedAt().nanos() - foundAt.nanos() < 0) {
            return;
        }
        for (SlotAd slot : answer.busySlots()) {
            if (isMine(slot, answer.busySlots().size())
                    && (verifiedSlot == null || Objects.equals(verifiedSlot.globalJobId(), slot.globalJobId()))) {
                verifiedSlot = slot;
                revision++;
                verifiedAt = answer.askedAt();
            }
        }
    }

    private boolean isMine(SlotAd slot, int busySlots) {
        if (slot.starterPid() != null) {
            return slot.starterPid() == anchor.stat().pid();
        }
        if (arguments.slot() != null) {
            return arguments.slot().equals(slot.name());
        }
        Cgroup cgroup = first == null ? null : machine.cgroups().of(first);
        return busySlots == 1
                || Objects.equals(arguments.logSuffix(), slot.jobId())
                || (cgroup != null && cgroup.path().contains("_" + slot.name() + "@"));
    }

    @Override
    public Description describe(Moment now) {
        SlotAd verified = verifiedSlot;
        JobAd ad = requireNonNullElse(sandbox.job(), JobAd.NONE);
        if (verified != null && !Objects.equals(ad.globalId(), verified.globalJobId())) {
            ad = JobAd.NONE;
        }
        Integer pid = first != null
                ? Integer.valueOf(first.pid())
                : containers.isEmpty() ? null : containers.get(0).pid();
        String unnamed = "starter-" + anchor.stat().pid();
        Identity identity = verified == null
                ? new Identity(
                        requireNonNullElse(ad.id(), unnamed),
                        ad.globalId(),
                        ad.schedd(),
                        false,
                        slotName(),
                        ad.owner() == null ? firstOwner : ad.owner(),
                        ad.group(),
                        ad.executable(),
                        ad.batchName(),
                        ad.dagNode(),
                        pid,
                        started().wall())
                : new Identity(
                        requireNonNullElse(verified.jobId(), unnamed),
                        verified.globalJobId(),
                        verified.schedd(),
                        true,
                        verified.name(),
                        verified.owner(),
                        verified.group(),
                        ad.executable(),
                        ad.batchName(),
                        ad.dagNode(),
                        pid,
                        started().wall());
        boolean recent = verified != null && startd.isRecent(verifiedAt, now);
        // Once the startd has spoken for a job, what the job can write never stands in for it again.
        SlotAd slot = recent ? verified : verified == null ? sandbox.slot() : null;
        SlotAd versioned = verified == null ? sandbox.slot() : verified;
        Version version = startd.version() != null || versioned == null ? startd.version() : versioned.version();
        return new Description(
                identity,
                ad,
                slot,
                recent ? verifiedAt : requireNonNullElse(sandboxReadAt, now),
                requireNonNullElse(version, Version.NEWEST),
                starterVirtualBytes);
    }

    @Override
    public String scratch() {
        return scratch;
    }

    /** Through the starter's own view, since a per-job volume may be mounted only there. */
    @Override
    public Path scratchPath() {
        Path viaStarter = machine.proc().liveDirectory(anchor.stat()).resolve("root");
        return viaStarter.toFile().isDirectory() && machine.proc().root().isLive()
                ? viaStarter.resolve(scratch.substring(1))
                : machine.proc().root().resolve(scratch);
    }

    @Override
    public boolean isDockerUniverse() {
        return first == null
                && (hasDockerClient
                        || containers.stream().anyMatch(Container::isJobItself)
                        || (sandbox.job() != null && sandbox.job().docker()));
    }

    @Override
    public @Nullable Epilogue epilogue(Moment endedAt, Moment now) {
        Identity identity = describe(now).identity();
        int starterPid = anchor.stat().pid();
        if (epilogueReadAt == null || !now.isAtLeast(SETTLING, endedAt) || now.isAtLeast(SETTLING, epilogueReadAt)) {
            epilogueReadAt = now;
            epilogueRead.start(() -> startd.logs().justEnded(identity, arguments.logSuffix(), starterPid));
        }
        Epilogue found = epilogueRead.collect();
        boolean mayStillCome = machine.proc().root().isLive()
                && identity.globalId() != null
                && !now.isAtLeast(startd.logs().hasHistory() ? HISTORY_WAIT : FIRST_HISTORY_WAIT, endedAt);
        if (found != null) {
            return found.run() == null && mayStillCome ? null : found;
        }
        return now.isAtLeast(HISTORY_WAIT.multipliedBy(2), endedAt) ? Epilogue.NONE : null;
    }

    @Override
    public boolean canLoseDaemons() {
        return false;
    }
}
