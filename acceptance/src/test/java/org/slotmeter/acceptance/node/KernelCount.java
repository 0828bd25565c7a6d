package org.slotmeter.acceptance.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The true size of programs whose size is not known beforehand. It adds up the kernel's account of each process's pages,
 * where the agent reads the counters of a cgroup. The programs stay at their peak for long enough to be seen.
 */
final class KernelCount {
    private static final String SCRIPT = """
            condor_q -all -run -af:j RemoteHost | while read -r id slot; do
                case " %s " in *" $id "*) ;; *) continue ;; esac
                grep -lsF "_$slot" /proc/[0-9]*/cgroup | sed 's/cgroup$/smaps_rollup/' | xargs -r cat 2>/dev/null |
                    awk -v id=$id '/^(Pss_Anon|Pss_Shmem|SwapPss):/ { kib += $2 } END { print id, kib + 0 }'
            done""";

    private final Map<String, Double> highestMib = new HashMap<>();

    void look(LabNode node, List<String> ids) {
        node.run(SCRIPT.formatted(String.join(" ", ids)))
                .lines()
                .map(line -> line.split(" ", 2))
                .forEach(words -> highestMib.merge(words[0], Long.parseLong(words[1]) / 1024.0, Math::max));
    }

    double mibOf(String id) {
        assertThat(highestMib).as("the jobs that were counted").containsKey(id);
        return highestMib.get(id);
    }
}
