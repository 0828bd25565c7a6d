package org.slotmeter.protocol;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a kind of trouble when it first happens, and then at most once a minute with a count. */
public final class ThrottledLog {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Logger log;
    private boolean logged;
    private long loggedAt;
    private long heldBack;

    public ThrottledLog(Class<?> source) {
        this.log = LoggerFactory.getLogger(source);
    }

    public synchronized void warn(String message) {
        long now = System.nanoTime();
        if (logged && now - loggedAt < QUIET_NANOS) {
            heldBack++;
            log.debug("{}", message);
            return;
        }
        log.warn("{}{}", message, heldBack == 0 ? "" : " (and " + heldBack + " more like it)");
        logged = true;
        loggedAt = now;
        heldBack = 0;
    }
}
