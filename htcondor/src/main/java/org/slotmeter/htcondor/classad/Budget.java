package org.slotmeter.htcondor.classad;

/** What one evaluation may spend. A cycle, or an ad built to be expensive, exhausts it. */
final class Budget {
    private static final int MAX_DEPTH = 1_100;
    private static final int MAX_STEPS = 100_000;
    private static final int CHARACTERS_PER_STEP = 16;

    /** Ends the whole evaluation, so that no {@code isError} can turn a cycle into a value. */
    static final class Exhausted extends RuntimeException {
        private static final long serialVersionUID = 1;

        Exhausted() {
            super(null, null, false, false);
        }
    }

    private long characters;
    private int depth;

    void enter() {
        spend(CHARACTERS_PER_STEP);
        if (++depth > MAX_DEPTH) {
            throw new Exhausted();
        }
    }

    void leave() {
        depth--;
    }

    void spend(long count) {
        characters += count;
        if (characters > (long) MAX_STEPS * CHARACTERS_PER_STEP) {
            throw new Exhausted();
        }
    }
}
