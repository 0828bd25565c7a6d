package org.slotmeter.agent.detect;

import java.util.List;
import java.util.function.BiFunction;
import org.slotmeter.protocol.model.Alert;

/**
 * Everything about one kind of alert. Its configuration keys and its rows in docs/alerts.md follow from this.
 *
 * @param sustain how long a finding must last before it fires
 * @param clear how long it must be gone before it resolves
 * @param judge a pure function of a view of one job, or of the node
 */
public record Rule<V>(
        String kind,
        Alert.Severity severity,
        String sustain,
        String clear,
        String firesWhen,
        List<Threshold> thresholds,
        BiFunction<V, AlertSettings, Verdict> judge) {
    /** What people call it, and what its configuration keys begin with. */
    public String name() {
        return Alert.nameOf(kind);
    }
}
