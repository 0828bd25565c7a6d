package org.slotmeter.collector.store;

import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.slotmeter.protocol.alerts.AlertLog;
import org.slotmeter.protocol.alerts.AlertSource;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;

/** A pool's alerts, which every collector on the store shares. */
public final class StoredAlerts implements AlertSource {
    private final Store store;
    private final Retention retention;
    private final InstantSource clock;

    StoredAlerts(Store store, Retention retention, InstantSource clock) {
        this.store = store;
        this.retention = retention;
        this.clock = clock;
    }

    /** Raises and resolves {@code node-silent}, unless that rule is off, and expires what is no longer heard of. */
    public void review(boolean nodeSilentIsOn) {
        long now = clock.millis();
        long silentAfter = retention.silentAfter().toMillis();
        store.keepHouse(sql -> {
                    AlertTable table = new AlertTable(sql);
                    List<SilentNodes.Node> silent = !nodeSilentIsOn
                            ? List.of()
                            : sql.list(
                                    "select name, last_contact from nodes where last_contact < ? order by last_contact, name",
                                    row -> new SilentNodes.Node(row.getString(1), row.getLong(2)),
                                    now - silentAfter);
                    List<Alert> changes = SilentNodes.changes(silent, table.collectorsOwn(), silentAfter, now);
                    for (Alert alert : changes) {
                        table.put(AlertTable.COLLECTORS, alert, now);
                    }
                    table.expire(now);
                    return changes;
                })
                .forEach(AlertLog::write);
    }

    @Override
    public List<Alert> alerts(int limit) {
        return store.read(sql -> new AlertTable(sql).latest(limit));
    }

    @Override
    public List<Alert> current(Instant resolvedAfter, int limit) {
        return store.read(sql -> new AlertTable(sql).current(resolvedAfter.toEpochMilli(), limit));
    }

    @Override
    public List<Alert> alertsOf(JobRecord job) {
        return store.read(sql -> new AlertTable(sql).ofNode(job.node())).stream()
                .filter(alert -> job.key().equals(alert.job()))
                .toList();
    }

    @Override
    public Map<Group, Long> firingCounts() {
        return store.read(sql -> new AlertTable(sql).firingCounts());
    }

    @Override
    public List<Alert> takeUnannounced(Alert.Severity least, int limit) {
        return store.keepHouse(sql -> new AlertTable(sql).claimUnannounced(least, limit, clock.millis()));
    }

    @Override
    public void markAnnounced(List<Alert> alerts) {
        store.keepHouse(sql -> {
            for (Alert alert : alerts) {
                new AlertTable(sql).markAnnounced(alert);
            }
            return alerts;
        });
    }
}
