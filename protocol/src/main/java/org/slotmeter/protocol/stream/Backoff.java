package org.slotmeter.protocol.stream;

import java.util.Random;

/** Delays that double up to 30 s, each drawn at random so that a pool's agents do not return in step. */
final class Backoff {
    static final long MAX_MILLIS = 30_000;
    private static final long FIRST_MILLIS = 500;

    private final Random random;
    private long ceiling = FIRST_MILLIS;

    Backoff(Random random) {
        this.random = random;
    }

    long nextMillis() {
        long delay = ceiling / 4 + random.nextLong(ceiling - ceiling / 4 + 1);
        ceiling = Math.min(MAX_MILLIS, ceiling * 2);
        return delay;
    }

    void reset() {
        ceiling = FIRST_MILLIS;
    }
}
