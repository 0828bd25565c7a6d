package org.slotmeter.collector;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;

/** A thread that repeats one step until it is closed, and outlives the step's failures. */
final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

    interface Step {
        /** Returns how long to rest before the next. */
        Duration run() throws InterruptedException;
    }

    private final Thread thread;
    private final ThrottledLog failures = new ThrottledLog(Worker.class);
    private volatile boolean closed;
    private volatile @Nullable String problem;
    private volatile long workingSince = System.nanoTime();

    Worker(String name, Step step) {
        thread = new Thread(() -> repeat(step), name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Why the last step failed, if it did. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    Duration timeWithoutFailure() {
        return Duration.ofNanos(System.nanoTime() - workingSince);
    }

    private void repeat(Step step) {
        try {
            while (!closed) {
                TimeUnit.NANOSECONDS.sleep(attempt(step).toNanos());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration attempt(Step step) throws InterruptedException {
        try {
            Duration rest = step.run();
            problem = null;
            return rest;
        } catch (RuntimeException e) {
            String reason = SlotmeterException.reason(e);
            if (problem == null && !(e instanceof SlotmeterException)) {
                LOG.error("The {} thread failed", thread.getName(), e);
            }
            problem = reason;
            workingSince = System.nanoTime();
            failures.warn("Will keep trying: " + reason);
            return RETRY;
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(STOP_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
