package org.slotmeter.protocol;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a kind of trouble when it first happens, and then at most once a minute with a count. */
public final class ThrottledLog {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MOST_DIFFERENT = 100;

    private final Logger log;
    private boolean logged;
    private long loggedAt;
    private long heldBack;
    private final Set<String> lately = new HashSet<>();
    private long forgottenAt = System.nanoTime();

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

    /** The same, but a message that is new is logged at once, up to a hundred in ten minutes. */
    public synchronized void warnOfEach(String message) {
        if (System.nanoTime() - forgottenAt > 10 * QUIET_NANOS) {
            forgottenAt = System.nanoTime();
            lately.clear();
        }
        logged &= !(lately.size() < MOST_DIFFERENT && lately.add(message));
        warn(message);
    }
}
