package org.slotmeter.htcondor.classad;

import org.jspecify.annotations.Nullable;

/**
 * An expression's value, with whether it is HTCondor's too.
 *
 * @param doubt null if it is; otherwise the value is {@code error}, and this follows "because"
 */
public record Answer(Value value, @Nullable String doubt) {}
