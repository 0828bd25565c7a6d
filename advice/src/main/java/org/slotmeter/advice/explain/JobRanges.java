package org.slotmeter.advice.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A set of job ids, kept as the runs of consecutive ones that clusters and DAGs come in. */
final class JobRanges {
    /** Past this, a list of the ids is shorter. */
    private static final int MOST = 50;

    /** Either its clusters or its processes are one. */
    private record Range(long firstCluster, long lastCluster, long firstProcess, long lastProcess) {
        String constraint() {
            return between("ClusterId", firstCluster, lastCluster) + " && "
                    + between("ProcId", firstProcess, lastProcess);
        }

        private static String between(String name, long first, long last) {
            return first == last ? name + " == " + first : name + " >= " + first + " && " + name + " <= " + last;
        }
    }

    private static final int MOST_LISTED = 5_000;
    private static final int MOST_IDS = 1_000_000;

    private final NavigableSet<Long> ids = new TreeSet<>();

    void add(String id) {
        int dot = id.indexOf('.');
        if (dot > 0 && ids.size() < MOST_IDS) {
            ids.add(Long.parseLong(id, 0, dot, 10) << 32 | Long.parseLong(id.substring(dot + 1)));
        }
    }

    /** Null if there are fewer than two. Scattered jobs are listed, as far as one argument of a command can hold them. */
    @Nullable
    String constraint() {
        List<Range> ranges = new ArrayList<>();
        for (long id : ids) {
            long cluster = id >> 32;
            long process = (int) id;
            Range last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
            if (last != null && last.firstCluster == cluster && last.lastProcess + 1 == process) {
                ranges.set(ranges.size() - 1, new Range(cluster, cluster, last.firstProcess, process));
            } else if (last != null
                    && last.lastCluster + 1 == cluster
                    && last.firstProcess == process
                    && last.lastProcess == process) {
                ranges.set(ranges.size() - 1, new Range(last.firstCluster, cluster, process, process));
            } else {
                ranges.add(new Range(cluster, cluster, process, process));
            }
        }
        if (ranges.size() <= MOST) {
            return ids.size() < 2
                    ? null
                    : ranges.stream().map(Range::constraint).collect(Collectors.joining(" || "));
        }
        return ids.stream()
                .limit(MOST_LISTED)
                .map(id -> (id >> 32) + "." + id.intValue())
                .collect(Collectors.joining(",", "stringListMember(strcat(ClusterId, \".\", ProcId), \"", "\")"));
    }
}
