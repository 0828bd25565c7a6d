package org.slotmeter.agent.sample;

/**
 * Decides for which reports a job's processes and threads are looked at, so that the cost follows the number of jobs. A
 * job whose pace is steady skips some, and so does a job of many threads on a node that has very many.
 */
final class Turns {
    private static final int FIRST_REPORTS = 3;
    private static final int THREADS_PER_ROUND = 2048;

    /** What one job may have looked at for each report, on average, on a crowded node and when it is steady. */
    private static final int CROWDED_THREADS = 8;

    private static final int STEADY_THREADS = 4;
    private static final int SHORTEST_STEADY_PERIOD = 3;
    private static final int LONGEST_STEADY_PERIOD = 12;

    private final int offset;
    private long reports;
    private boolean resting;

    /** Jobs that began together take their turns apart. */
    Turns(String key) {
        offset = Math.floorMod(key.hashCode(), 1 << 16);
    }

    /** Called before each report. */
    void next(boolean steady, int threads, long threadsOfNode) {
        long crowded = Math.min(1 + threadsOfNode / THREADS_PER_ROUND, 1 + threads / CROWDED_THREADS);
        int calm = Math.max(SHORTEST_STEADY_PERIOD, Math.min(LONGEST_STEADY_PERIOD, threads / STEADY_THREADS));
        resting = ++reports > FIRST_REPORTS && (reports + offset) % Math.max(crowded, steady ? calm : 1) != 0;
    }

    /** Whether the latest report does without. */
    boolean isResting() {
        return resting;
    }
}
