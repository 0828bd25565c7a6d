package org.slotmeter.agent.detect;

import static java.util.Objects.requireNonNullElse;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.Sample;

/** Runs every rule that is on, and remembers what the rules need of the past. */
public final class Detector {
    private static final int MOST_ENDED = 1000;

    private interface Rule<V> {
        Verdict judge(V view, AlertSettings settings);
    }

    /** In the order in which they matter to the job's owner. */
    private static final Map<Kind, Rule<JobView>> JOB_RULES = new LinkedHashMap<>();

    static {
        JOB_RULES.put(Kind.THRASHING, ThrashingRule::judge);
        JOB_RULES.put(Kind.OOM_KILLED, OomKilledRule::judge);
        JOB_RULES.put(Kind.MEMORY_LEAK, LeakRule::judge);
        JOB_RULES.put(Kind.OVER_REQUEST, OverRequestRule::judge);
        JOB_RULES.put(Kind.NEAR_LIMIT, NearLimitRule::judge);
        JOB_RULES.put(Kind.REQUEST_RATCHET, RatchetRule::judge);
        JOB_RULES.put(Kind.STARTD_WRONG, StartdWrongRule::judge);
        JOB_RULES.put(Kind.WASTEFUL, WastefulRule::judge);
    }

    private static final Map<Kind, Rule<NodeView>> NODE_RULES = new EnumMap<>(Map.<Kind, Rule<NodeView>>of(
            Kind.NODE_MEMORY_PRESSURE,
            NodePressureRule::judge,
            Kind.SCRATCH_FILLING,
            ScratchFillingRule::judge,
            Kind.ORPHAN,
            OrphanRule::judge,
            Kind.SOURCE_UNREADABLE,
            SourceRule::judge,
            Kind.SPOOL_DROPPING,
            SpoolRule::judge));

    private final Host host;
    private final AlertSettings settings;
    private final AlertBook book;
    private final Map<String, JobView> running = new HashMap<>();
    private final Map<String, JobRecord> resumed = new HashMap<>();

    /** So that an orphan can be tied to its job. */
    private final Map<String, Identity> ended = new LinkedHashMap<>();

    private @Nullable NodeFacts facts;

    /** Takes up the jobs and alerts of the agent before this one. */
    public Detector(Host host, AlertSettings settings, List<JobRecord> resumedJobs, List<Alert> resumedAlerts) {
        this.host = host;
        this.settings = settings;
        book = new AlertBook(host.name(), settings, List.copyOf(JOB_RULES.keySet()));
        resumedJobs.forEach(job -> resumed.put(job.key(), job));
        for (Alert alert : resumedAlerts) {
            Optional<Kind> kind = Labelled.parse(Kind.class, alert.kind());
            if (alert.resolvedAt() == null && kind.isPresent()) {
                book.resume(
                        new AlertBook.Topic(
                                kind.get(),
                                JOB_RULES.containsKey(kind.get()) ? requireNonNullElse(alert.job(), "") : "",
                                alert.subject()),
                        alert);
            }
        }
    }

    /**
     * Judges one round, and returns the alerts that fired or resolved.
     *
     * @param latest given once an interval
     */
    public List<Alert> observe(List<Report> reports, @Nullable NodeFacts latest, Moment now) {
        NodeFacts before = facts;
        facts = latest == null ? facts : latest;
        reports.forEach(report -> judgeJob(report, now));
        if (latest != null) {
            book.close(topic -> !settings.isOn(topic.kind()), now);
            judge(NODE_RULES, "", new NodeView(latest, before, running.values()), now);
            closeThoseOfEndedJobs(now);
        }
        return book.takeChanges();
    }

    private void judgeJob(Report report, Moment now) {
        JobRecord record = report.record();
        JobView earlier = running.get(record.key());
        Sample sample = record.sample();
        Trend trend = (earlier == null ? Trend.EMPTY : earlier.trend())
                .with(new Trend.Point(
                        sample.runMillis() / 1000.0,
                        report.limitedBytes(),
                        sample.disk().usedBytes(),
                        sample.activity()));
        boolean nodeIsShort = facts != null && facts.hasLessAvailableThan(settings.get(Threshold.NODE_AVAILABLE));
        JobView job = new JobView(
                report,
                earlier == null ? resumed.remove(record.key()) : earlier.record(),
                trend,
                host.memoryBytes(),
                nodeIsShort);
        running.put(record.key(), job);
        if (record.ending() == null) {
            judge(JOB_RULES, record.key(), job, now);
            return;
        }
        judge(Map.<Kind, Rule<JobView>>of(Kind.OOM_KILLED, OomKilledRule::judge), record.key(), job, now);
        running.remove(record.key());
        ended.put(record.key(), record.identity());
        if (ended.size() > MOST_ENDED) {
            ended.remove(ended.keySet().iterator().next());
        }
        closeThoseOfEndedJobs(now);
    }

    private <V> void judge(Map<Kind, Rule<V>> rules, String scope, V view, Moment now) {
        rules.forEach((kind, rule) -> {
            if (settings.isOn(kind)) {
                book.enter(kind, scope, rule.judge(view, settings), this::identityOf, now);
            }
        });
    }

    /** A kill is an event, so its alert stays up long enough to be seen. All others end with their job. */
    private void closeThoseOfEndedJobs(Moment now) {
        Predicate<AlertBook.Topic> ofEndedJob = topic ->
                !topic.scope().isEmpty() && !running.containsKey(topic.scope()) && !resumed.containsKey(topic.scope());
        book.close(ofEndedJob.and(topic -> topic.kind() != Kind.OOM_KILLED), now);
        book.firing().keySet().stream()
                .filter(ofEndedJob)
                .toList()
                .forEach(topic -> book.enter(topic.kind(), topic.scope(), Verdict.QUIET, this::identityOf, now));
    }

    private @Nullable Identity identityOf(String key) {
        JobView job = running.get(key);
        return job == null ? ended.get(key) : job.record().identity();
    }

    /** With their latest figures. */
    public List<Alert> firing() {
        return List.copyOf(book.firing().values());
    }
}
