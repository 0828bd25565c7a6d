package org.slotmeter.daemon;

import com.sun.jna.LastErrorException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.ThrottledLog;

/** What a service says to systemd, and learns from it. Outside a unit it does nothing. See sd_notify(3). */
public final class Systemd {
    private static final int PINGS_PER_DEADLINE = 4;

    private final @Nullable String socket;
    private final Duration watchdogPeriod;
    private final ThrottledLog failures = new ThrottledLog(Systemd.class);

    public Systemd(Map<String, String> environment) {
        socket = environment.get("NOTIFY_SOCKET");
        String micros = environment.getOrDefault("WATCHDOG_USEC", "");
        watchdogPeriod = micros.matches("[1-9]\\d{4,14}")
                ? Duration.ofMillis(Long.parseLong(micros) / 1000 / PINGS_PER_DEADLINE)
                : Duration.ofDays(1);
    }

    public boolean supervises() {
        return socket != null;
    }

    Duration watchdogPeriod() {
        return watchdogPeriod;
    }

    void tell(String assignment) {
        try {
            if (socket != null) {
                UnixDatagram.send(socket, assignment);
            }
        } catch (LastErrorException failure) {
            failures.warn("Cannot notify systemd at " + socket + ": " + failure.getMessage());
        }
    }

    /** Whether standard error is the journal itself, and not a file of some process that merely inherited the variable. */
    public static boolean logsToJournal() {
        String stream = System.getenv("JOURNAL_STREAM");
        try {
            Path error = Path.of("/proc/self/fd/2");
            return stream != null
                    && stream.equals(
                            Files.getAttribute(error, "unix:dev") + ":" + Files.getAttribute(error, "unix:ino"));
        } catch (IOException closed) {
            return false;
        }
    }
}
