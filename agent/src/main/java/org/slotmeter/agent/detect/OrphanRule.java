package org.slotmeter.agent.detect;

/** A container or process that has outlived its job. */
final class OrphanRule {
    private OrphanRule() {}

    static Verdict judge(NodeView node, AlertSettings settings) {
        return Verdict.of(node.now().leftovers().stream()
                .map(leftover -> Finding.of(
                                leftover.subject(),
                                leftover.description() + " is still running, though its job has ended.",
                                "Stop it with '" + leftover.stopCommand()
                                        + "', and have the job stop it when it gets SIGTERM.",
                                "leftover",
                                leftover.description())
                        .about(leftover.job()))
                .toList());
    }
}
