package org.slotmeter.agent.detect;

import org.slotmeter.agent.work.SourceHealth;

/** A source that exists and cannot be read. One that the machine simply lacks is no trouble. */
final class SourceRule {
    private SourceRule() {}

    static Verdict judge(NodeView node, AlertSettings settings) {
        return Verdict.of(node.now().sources().stream()
                .filter(source -> source.state() == SourceHealth.State.FAILING)
                .map(source -> Finding.of(
                        source.name(),
                        "The agent cannot read " + source.name() + ", so some figures are missing: " + source.detail()
                                + ".",
                        "See that it is running, and that the agent's user may read it.",
                        "detail",
                        source.detail()))
                .toList());
    }
}
