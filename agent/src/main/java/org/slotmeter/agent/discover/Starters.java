package org.slotmeter.agent.discover;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.kernel.Syscalls;
import org.slotmeter.agent.work.Errand;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Patience;
import org.slotmeter.agent.work.SourceHealth;
import org.slotmeter.agent.work.Workers;

/** Finds the host's startds and their starters. A name proves nothing: a starter needs the right parent and user. */
final class Starters {
    private static final String STARTD = "condor_startd";
    private static final String STARTER = "condor_starter";
    private static final String USUAL_EXECUTE = "/var/lib/condor/execute";
    private static final int MAX_ANCESTORS = 64;

    private record Details(StarterArguments arguments, String scratch) {}

    /** A startd's child that is, or may yet become, a starter. */
    private record Candidate(ProcStat process, Startd parent, Errand<Details> read) {}

    private final Machine machine;
    private final Duration queryPeriod;
    private final Workers queries;
    private final Map<Integer, Startd> startds = new HashMap<>();
    private final Map<Integer, Candidate> candidates = new LinkedHashMap<>();
    private final SourceHealth health = new SourceHealth("startd", "no condor_startd is running");

    Starters(Machine machine, Duration queryPeriod) {
        this.machine = machine;
        this.queryPeriod = queryPeriod;
        this.queries =
                new Workers("startd-query", 2, new Patience(), machine.costs().startd());
    }

    SourceHealth.Status health() {
        return health.status();
    }

    StartdLogs logs() {
        return startds.values().stream()
                .findFirst()
                .map(Startd::logs)
                .orElseGet(() -> new StartdLogs(machine.proc().root(), null));
    }

    /**
     * Passes on the jobs that have begun.
     *
     * @param anchors the anchoring processes of the jobs already known
     */
    void find(List<ProcStat> newborn, Set<Integer> anchors, Moment now, Consumer<StarterJob> found) {
        Set<Integer> taken = new HashSet<>(anchors);

        for (ProcStat process : newborn) {
            Startd parent = process.name().equals(STARTER)
                    ? startdAt(machine.proc().stat(process.parent()), taken)
                    : startds.get(process.parent());
            if (parent != null && !taken.contains(process.pid())) {
                candidates.putIfAbsent(
                        process.pid(),
                        new Candidate(process, parent, machine.reads().errand()));
                taken.add(process.pid());
            } else if (process.name().equals(STARTD)) {
                startdAt(process, taken);
            }
        }
        candidates.values().removeIf(candidate -> decide(candidate, found, now));
    }

    /** Returns whether the matter is settled. */
    private boolean decide(Candidate candidate, Consumer<StarterJob> found, Moment now) {
        ProcStat process = machine.proc().stat(candidate.process().pid());
        if (process == null || !process.isSameProcess(candidate.process()) || process.hasExited()) {
            return true;
        }
        Details details = process.name().equals(STARTER) ? candidate.read().run(() -> details(process)) : null;
        ProcStatus status = details == null ? null : machine.proc().status(process);
        if (details == null || status == null || details.scratch().isEmpty()) {
            return false;
        }
        if (details.arguments().runsJob() && candidate.parent().isDaemonUser(status.realUid())) {
            candidate.parent().expectNewJob();
            found.accept(
                    new StarterJob(machine, candidate.parent(), process, details.arguments(), details.scratch(), now));
        }
        return true;
    }

    /** The scratch is empty in the middle of an exec, when there is no command line yet. */
    private Details details(ProcStat starter) {
        List<String> words = machine.proc().commandLine(starter);
        String name = "/dir_" + starter.pid();
        String execute = machine.proc().variable(starter, "_CONDOR_EXECUTE");
        if (execute == null || !execute.startsWith("/")) {
            String cwd = requireNonNullElse(machine.proc().linkTarget(starter, "cwd"), "");
            execute = cwd.contains(name) ? cwd.substring(0, cwd.lastIndexOf(name)) : USUAL_EXECUTE;
        }
        return new Details(
                StarterArguments.parse(words), words.isEmpty() ? "" : execute.replaceFirst("/+$", "") + name);
    }

    private @Nullable Startd startdAt(@Nullable ProcStat process, Set<Integer> anchors) {
        if (process == null || !process.name().equals(STARTD)) {
            return null;
        }
        Startd known = startds.get(process.pid());
        if (known != null && known.process().isSameProcess(process)) {
            return known;
        }
        ProcStatus status = machine.proc().status(process);
        if (status == null || !isTrusted(status.realUid()) || descendsFrom(anchors, process)) {
            return null;
        }
        Startd startd = new Startd(machine, process, status, queryPeriod, queries);
        startds.put(process.pid(), startd);
        health.set(SourceHealth.State.OK, "process " + process.pid());
        return startd;
    }

    /** Root's, the condor user's, or a personal pool of the agent's own user. */
    private boolean isTrusted(long uid) {
        return uid == 0
                || uid == Syscalls.ownUid()
                || "condor".equals(machine.users().get(uid));
    }

    /** A pilot's startd is part of a job. */
    private boolean descendsFrom(Set<Integer> anchors, ProcStat process) {
        ProcStat ancestor = process;
        for (int depth = 0; ancestor != null && depth < MAX_ANCESTORS; depth++) {
            if (anchors.contains(ancestor.pid())) {
                return true;
            }
            ancestor = machine.proc().stat(ancestor.parent());
        }
        return false;
    }

    /** Hands each startd's answer to its jobs. A startd with no job is not asked. */
    void query(List<Job> jobs, Moment now, boolean reportDue) {
        if (reportDue
                && startds.values()
                        .removeIf(startd -> !startd.process()
                                .isSameProcess(
                                        machine.proc().stat(startd.process().pid())))
                && startds.isEmpty()) {
            health.set(SourceHealth.State.ABSENT, "no condor_startd is running");
        }
        for (Startd startd : startds.values()) {
            List<StarterJob> its = jobs.stream()
                    .filter(StarterJob.class::isInstance)
                    .map(StarterJob.class::cast)
                    .filter(job -> job.startd() == startd)
                    .toList();
            Startd.Answer answer =
                    its.isEmpty() ? null : startd.poll(now, !its.stream().allMatch(StarterJob::isVerified));
            if (answer != null) {
                health.set(
                        answer.failure() == null ? SourceHealth.State.OK : SourceHealth.State.FAILING,
                        requireNonNullElse(
                                answer.failure(), "process " + startd.process().pid()));
                its.forEach(job -> job.consider(answer));
            }
        }
    }

    boolean hasCandidates() {
        return !candidates.isEmpty();
    }

    boolean hasUnreadStarter() {
        return candidates.values().stream()
                .anyMatch(candidate -> !candidate.read().isIdle());
    }
}
