package org.slotmeter.agent.detect;

import java.util.List;

/** A rule's answer. "Nothing wrong" and "could not tell" differ: the second changes no alert. */
record Verdict(boolean known, List<Finding> findings) {
    static final Verdict QUIET = new Verdict(true, List.of());
    static final Verdict CANNOT_TELL = new Verdict(false, List.of());

    static Verdict of(Finding finding) {
        return new Verdict(true, List.of(finding));
    }

    static Verdict of(List<Finding> findings) {
        return new Verdict(true, findings);
    }
}
