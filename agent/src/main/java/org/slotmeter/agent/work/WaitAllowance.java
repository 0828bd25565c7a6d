package org.slotmeter.agent.work;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** How long the sampling thread may still wait, in this tick, for all the reads that it starts. */
final class WaitAllowance {
    private long leftNanos;

    void renew(Duration allowance) {
        leftNanos = allowance.toNanos();
    }

    void awaitBriefly(Future<?> work) {
        if (leftNanos <= 0) {
            return;
        }
        long start = System.nanoTime();
        try {
            work.get(leftNanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException later) {
            // Whoever collects the result learns of it.
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        leftNanos -= System.nanoTime() - start;
    }
}
