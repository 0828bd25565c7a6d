package org.slotmeter.agent.detect;

/** A spool that has dropped reports since the last interval. */
final class SpoolRule {
    private SpoolRule() {}

    static Verdict judge(NodeView node, AlertSettings settings) {
        if (node.before() == null) {
            return Verdict.CANNOT_TELL;
        }
        long dropped = node.now().droppedReports();
        return dropped <= node.before().droppedReports()
                ? Verdict.QUIET
                : Verdict.of(Finding.of(
                        "",
                        "The spool or its disk is full, and " + dropped + " reports have been dropped so far.",
                        "Bring a collector back, free space in the state directory, or raise --spool-limit.",
                        "dropped_reports",
                        dropped));
    }
}
