package org.slotmeter.agent.sample;

/** Tells from a process's clock whether its other files are worth reading. */
final class Drowsiness {
    /** One that runs for less, as on a timer, has little to tell, and can wait for a few turns. */
    private static final long LITTLE_NANOS = 5_000_000;

    private static final int MOST_TURNS = 3;

    private long clockAtRead = -1;
    private int turns;

    /** Takes its clock, or -1. If it returns true, the files are taken to be read now. */
    boolean isDue(long clock, boolean mayWait) {
        if (clock >= 0 && clockAtRead >= 0) {
            long ran = clock - clockAtRead;
            if (ran == 0 || (mayWait && ran > 0 && ran < LITTLE_NANOS && ++turns < MOST_TURNS)) {
                return false;
            }
        }
        clockAtRead = clock;
        turns = 0;
        return true;
    }
}
