package org.slotmeter.protocol.alerts;

import java.util.List;
import java.util.Map;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;

/** A daemon's alerts, as its readers see them. Called from several threads. */
public interface AlertView {
    /** Those that fire, then those that resolved lately; each latest first. */
    List<Alert> alerts(int limit);

    /** Those about one job, in the same order. */
    List<Alert> alertsOf(JobRecord job);

    /** How many fire, by kind and severity. */
    Map<Group, Long> firingCounts();

    record Group(String kind, Alert.Severity severity) {}
}
