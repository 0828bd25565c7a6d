package org.slotmeter.agent;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.detect.AlertSettings;
import org.slotmeter.agent.detect.Detector;
import org.slotmeter.agent.detect.Kind;
import org.slotmeter.agent.detect.NodeFacts;
import org.slotmeter.agent.discover.JobFinder;
import org.slotmeter.agent.publish.AlertBoard;
import org.slotmeter.agent.publish.Outbox;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.alerts.AlertLog;
import org.slotmeter.protocol.alerts.AlertSource;
import org.slotmeter.protocol.alerts.AlertView;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Host;

/** Takes each round through the rules, and hands what changed to the log, the status port and the collector. */
final class Alerting implements AutoCloseable {
    /** A collector resolves an alert that is not repeated, so that a dead node's do not fire for ever. */
    private static final Duration REPEAT = Duration.ofMinutes(10);

    private final AlertBoard board;
    private final Detector detector;
    private final Outbox outbox;
    private @Nullable Moment repeatedAt;

    Alerting(Host host, AlertSettings settings, Outbox outbox, JobFinder finder) {
        this.outbox = outbox;
        board = new AlertBoard(
                outbox.directory(),
                host.name(),
                Arrays.stream(Kind.values())
                        .map(kind -> new AlertView.Group(kind.label(), kind.severity()))
                        .toList());
        detector = new Detector(host, settings, outbox.resumed(), board.alerts(Integer.MAX_VALUE));
        for (Alert alert : detector.firing()) {
            if (alert.kind().equals(Kind.ORPHAN.label()) && alert.job() != null) {
                finder.rememberLeftover(alert.subject(), alert.job());
            }
        }
    }

    AlertSource source() {
        return board;
    }

    /** Returns the alerts that fire now. */
    List<Alert> judge(List<Report> reports, @Nullable NodeFacts node, Moment now) {
        List<Alert> changes = detector.observe(reports, node, now);
        List<Alert> firing = detector.firing();
        changes.forEach(AlertLog::write);
        board.post(changes, firing, now.wall());
        outbox.publishAlerts(changes);
        if (repeatedAt == null || now.isAtLeast(REPEAT, repeatedAt)) {
            repeatedAt = now;
            outbox.publishAlerts(
                    firing.stream().filter(alert -> !changes.contains(alert)).toList());
        }
        return firing;
    }

    @Override
    public void close() {
        board.close();
    }
}
