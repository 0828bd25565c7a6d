package org.slotmeter.daemon;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;

/** Repeats one step on a thread of a {@link Lifecycle}, and tries again after an exception. */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration RETRY = Duration.ofMillis(500);

    public interface Step {
        /** Returns how long to rest before the next. */
        Duration run() throws InterruptedException;
    }

    private final Step step;
    private final ThrottledLog failures = new ThrottledLog(Worker.class);
    private volatile boolean closed;
    private volatile boolean failing;
    private volatile long workingSince = System.nanoTime();

    Worker(Step step) {
        this.step = step;
    }

    /** Whether the last step failed. */
    public boolean isFailing() {
        return failing;
    }

    public Duration timeWithoutFailure() {
        return Duration.ofNanos(System.nanoTime() - workingSince);
    }

    void repeat() {
        try {
            while (!closed) {
                TimeUnit.NANOSECONDS.sleep(attempt().toNanos());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration attempt() throws InterruptedException {
        try {
            Duration rest = step.run();
            failing = false;
            return rest;
        } catch (RuntimeException e) {
            if (!failing && !(e instanceof SlotmeterException)) {
                LOG.error("The {} thread failed", Thread.currentThread().getName(), e);
            }
            failing = true;
            workingSince = System.nanoTime();
            failures.warn("Will keep trying: " + SlotmeterException.reason(e));
            return RETRY;
        }
    }

    void stop(Thread thread) {
        closed = true;
        thread.interrupt();
    }
}
