package org.slotmeter.protocol.alerts;

import java.util.List;
import java.util.Map;
import org.slotmeter.protocol.model.Alert;

/** A daemon's alerts. Called from several threads. */
public interface AlertSource {
    /** Those that fire, then those that resolved lately; each latest first. */
    List<Alert> alerts(int limit);

    /** How many fire, by kind and severity. */
    Map<Group, Long> firingCounts();

    /** Some of the alerts of at least this severity whose present state the webhook has not been told, oldest first. */
    List<Alert> takeUnannounced(Alert.Severity least, int limit);

    /** Remembers, across restarts, that the webhook has been told of these as they stand here. */
    void markAnnounced(List<Alert> alerts);

    record Group(String kind, Alert.Severity severity) {}
}
