package org.slotmeter.agent;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Paces a loop at a fixed rate, and lets other threads ask for an early turn. */
final class Ticker {
    private static final long SHORTEST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Semaphore wakeUps = new Semaphore(0);
    private volatile boolean stopped;
    private long lastNanos = System.nanoTime();

    void wake() {
        wakeUps.release();
    }

    /** Ends the wait at once, and for good. */
    void stop() {
        stopped = true;
        wake();
    }

    /** Waits until a period after the last regular turn. Returns false if it was stopped or interrupted. */
    boolean awaitTurn(Duration period) {
        try {
            long due = lastNanos + period.toNanos();
            if (wakeUps.tryAcquire(due - System.nanoTime(), TimeUnit.NANOSECONDS) && !stopped) {
                TimeUnit.NANOSECONDS.sleep(SHORTEST_GAP_NANOS);
                wakeUps.drainPermits();
            }
            long now = System.nanoTime();
            if (now - due >= 0) {
                lastNanos = now - due < period.toNanos() ? due : now;
            }
            return !stopped;
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
