package org.slotmeter.collector;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.collector.store.Store;

/** Whether the store works. It never waits for the store, which may hang as well as fail. */
final class StoreHealth {
    private static final Logger LOG = LoggerFactory.getLogger(StoreHealth.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

    private final Store store;
    private final Intake intake;
    private volatile long answeredAt = System.nanoTime();
    private boolean wasSilent;

    StoreHealth(Store store, Intake intake) {
        this.store = store;
        this.intake = intake;
    }

    /** A worker's step, which fails or hangs when the store does. */
    Duration probe() {
        try {
            store.probe();
        } finally {
            answeredAt = System.nanoTime();
        }
        return PERIOD;
    }

    boolean isSilent() {
        return System.nanoTime() - answeredAt > LONGEST_SILENCE.toNanos()
                || intake.timeInCommit().compareTo(LONGEST_SILENCE) > 0;
    }

    /** Another worker's step, since a thread that hangs cannot say so. */
    Duration logSilence() {
        boolean silent = isSilent();
        if (silent && !wasSilent) {
            LOG.warn(
                    "The store has not answered for {} s; agents keep their reports until it does",
                    LONGEST_SILENCE.toSeconds());
        } else if (wasSilent && !silent) {
            LOG.info("The store is no longer silent");
        }
        wasSilent = silent;
        return PERIOD;
    }
}
