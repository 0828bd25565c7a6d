package org.slotmeter.cli;

import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slotmeter.protocol.SlotmeterException;

/** The life of a command that runs until it is told to stop. */
final class Daemons {
    private Daemons() {}

    /** Returns a latch that opens at SIGTERM or SIGINT. */
    static CountDownLatch stopSignal() {
        CountDownLatch stop = new CountDownLatch(1);
        Signals.on("TERM", stop::countDown);
        Signals.on("INT", stop::countDown);
        return stop;
    }

    /** Starts a daemon and closes it at SIGTERM or SIGINT, even one that came during the start. Returns the exit status. */
    static int runUntilSignalled(Supplier<AutoCloseable> start) {
        CountDownLatch stop = stopSignal();
        AutoCloseable daemon = start.get();
        try (daemon) {
            stop.await();
            return 0;
        } catch (Exception failure) {
            throw SlotmeterException.failed("could not stop cleanly", failure);
        }
    }
}
