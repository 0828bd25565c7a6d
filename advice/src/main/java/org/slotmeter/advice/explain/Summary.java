package org.slotmeter.advice.explain;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Many jobs' findings, counted by cause, with the first job of each as its example. */
public final class Summary {
    /** The jobs that have one cause. */
    public static final class Tally {
        private static final int MOST_IDS = 3;

        private final Finding example;
        private final List<String> firstIds = new ArrayList<>();
        private long jobs;
        private long proven;

        private Tally(Finding example) {
            this.example = example;
        }

        /** Of the first of {@link #firstIds}. */
        public Finding example() {
            return example;
        }

        public List<String> firstIds() {
            return firstIds;
        }

        public long jobs() {
            return jobs;
        }

        public long proven() {
            return proven;
        }
    }

    private final Map<String, Tally> byCause = new TreeMap<>();
    private long jobs;
    private long sound;

    public void add(Explanation job) {
        jobs++;
        sound += job.findings().isEmpty() ? 1 : 0;
        Set<String> counted = new HashSet<>();
        Set<String> proven = new HashSet<>();
        for (Finding finding : job.findings()) {
            Tally tally = byCause.computeIfAbsent(finding.cause(), cause -> new Tally(finding));
            if (counted.add(finding.cause()) && ++tally.jobs <= Tally.MOST_IDS) {
                tally.firstIds.add(job.id());
            }
            if (finding.certainty() == Finding.Certainty.PROVEN && proven.add(finding.cause())) {
                tally.proven++;
            }
        }
    }

    public long jobs() {
        return jobs;
    }

    /** The jobs with nothing wrong. */
    public long sound() {
        return sound;
    }

    /** The commonest first. */
    public List<Tally> causes() {
        return byCause.values().stream()
                .sorted(Comparator.comparingLong(Tally::jobs).reversed())
                .toList();
    }
}
