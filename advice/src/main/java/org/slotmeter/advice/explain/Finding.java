package org.slotmeter.advice.explain;

import org.slotmeter.protocol.model.Labelled;

/**
 * One thing that is wrong.
 *
 * @param fix submit or configuration lines, under comments that say where they go
 */
public record Finding(String cause, Certainty certainty, String explanation, String fix) {
    public enum Certainty implements Labelled {
        /** The files admit no other reading. */
        PROVEN,
        /** The likeliest reading, which a measurement would settle. */
        SUGGESTED
    }

    static Finding of(Labelled cause, boolean proven, String explanation, String fix) {
        return new Finding(cause.label(), proven ? Certainty.PROVEN : Certainty.SUGGESTED, explanation, fix);
    }

    static Finding proven(Labelled cause, String explanation, String fix) {
        return of(cause, true, explanation, fix);
    }

    static Finding suggested(Labelled cause, String explanation, String fix) {
        return of(cause, false, explanation, fix);
    }
}
