package org.slotmeter.htcondor.history;

import static java.util.Objects.requireNonNullElse;

import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.protocol.model.Labelled;

/** Where a job stood when the files were written. */
public enum State implements Labelled {
    UNKNOWN,
    IDLE,
    RUNNING,
    REMOVED,
    COMPLETED,
    HELD;

    static State of(ClassAd job) {
        return switch (requireNonNullElse(job.number("JobStatus"), 0L).intValue()) {
            case 1 -> IDLE;
            case 2, 6, 7 -> RUNNING;
            case 3 -> REMOVED;
            case 4 -> COMPLETED;
            case 5 -> HELD;
            default -> UNKNOWN;
        };
    }

    /** Whether the job may still have to find a slot. */
    public boolean waits() {
        return this == IDLE || this == HELD || this == UNKNOWN;
    }
}
