package org.slotmeter.agent.detect;

import java.time.Duration;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Labelled;

/** The agent's alerts, with how long a finding must last before it fires, and be gone before it resolves. */
public enum Kind implements Labelled {
    THRASHING(Alert.Severity.CRITICAL, 0, 120),
    NODE_MEMORY_PRESSURE(Alert.Severity.CRITICAL, 20, 120),
    MEMORY_LEAK(Alert.Severity.WARNING, 0, 600),
    NEAR_LIMIT(Alert.Severity.WARNING, 10, 300),
    OVER_REQUEST(Alert.Severity.WARNING, 10, 300),
    OOM_KILLED(Alert.Severity.CRITICAL, 0, 900),
    STARTD_WRONG(Alert.Severity.WARNING, 0, 300),
    REQUEST_RATCHET(Alert.Severity.WARNING, 0, 300),
    SCRATCH_FILLING(Alert.Severity.CRITICAL, 0, 300),
    ORPHAN(Alert.Severity.WARNING, 30, 30),
    WASTEFUL(Alert.Severity.INFO, 0, 0),
    SOURCE_UNREADABLE(Alert.Severity.WARNING, 60, 60),
    SPOOL_DROPPING(Alert.Severity.WARNING, 0, 600);

    final Alert.Severity severity;
    final Duration sustain;
    final Duration clear;

    public Alert.Severity severity() {
        return severity;
    }

    Kind(Alert.Severity severity, int sustainSeconds, int clearSeconds) {
        this.severity = severity;
        this.sustain = Duration.ofSeconds(sustainSeconds);
        this.clear = Duration.ofSeconds(clearSeconds);
    }
}
