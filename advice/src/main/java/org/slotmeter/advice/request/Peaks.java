package org.slotmeter.advice.request;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slotmeter.htcondor.history.Resource;

/** How many jobs needed each amount of memory, and for how long. Its size does not grow with their number. */
final class Peaks {
    /** Amounts keep only this many leading bits, which errs upwards by under 0.03%. */
    private static final int EXACT_BITS = 12;

    static final class Bin {
        long jobs;
        long timedJobs;
        double seconds;

        /** The jobs whose reservations are known, and so can be compared with the advice. */
        long comparedJobs;

        double comparedSeconds;
        double reservedMibSeconds;

        void add(Bin other) {
            jobs += other.jobs;
            timedJobs += other.timedJobs;
            seconds += other.seconds;
            comparedJobs += other.comparedJobs;
            comparedSeconds += other.comparedSeconds;
            reservedMibSeconds += other.reservedMibSeconds;
        }
    }

    private final NavigableMap<Long, Bin> bins = new TreeMap<>();

    void add(long mib, Outcome job) {
        // Never coarser than the startd's step, so that no job moves to a larger slot.
        long grain = Math.min(Resource.MEMORY.step, Math.max(1, Long.highestOneBit(mib) >> EXACT_BITS));
        Bin bin = bin((mib + grain - 1) / grain * grain);
        bin.jobs++;
        if (job.seconds() > 0) {
            bin.timedJobs++;
            bin.seconds += job.seconds();
        }
        if (job.reservedMibSeconds() > 0 && job.finished()) {
            bin.comparedJobs++;
            bin.comparedSeconds += job.seconds();
            bin.reservedMibSeconds += job.reservedMibSeconds();
        }
    }

    void add(long mib, Bin jobs) {
        bin(mib).add(jobs);
    }

    NavigableMap<Long, Bin> bins() {
        return bins;
    }

    boolean isEmpty() {
        return bins.isEmpty();
    }

    long jobs() {
        return jobsAbove(0);
    }

    long jobsAbove(long mib) {
        return bins.tailMap(mib, false).values().stream()
                .mapToLong(bin -> bin.jobs)
                .sum();
    }

    /** 0 if there is none. */
    long highest() {
        return bins.isEmpty() ? 0 : bins.lastKey();
    }

    /** The amount of the job at this place from the top, where the highest is 0; past the last, the lowest. */
    long fromTop(long place) {
        long passed = 0;
        for (Map.Entry<Long, Bin> bin : bins.descendingMap().entrySet()) {
            passed += bin.getValue().jobs;
            if (passed > place) {
                return bin.getKey();
            }
        }
        return bins.firstKey();
    }

    private Bin bin(long mib) {
        return bins.computeIfAbsent(mib, key -> new Bin());
    }
}
