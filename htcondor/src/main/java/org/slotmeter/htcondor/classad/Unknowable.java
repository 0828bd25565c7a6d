package org.slotmeter.htcondor.classad;

/**
 * HTCondor would give an expression a value, and we cannot say which. It ends the whole evaluation, so that no
 * {@code isError} can turn it into an answer.
 */
final class Unknowable extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The reason follows "because". */
    Unknowable(String reason) {
        super(reason, null, false, false);
    }
}
