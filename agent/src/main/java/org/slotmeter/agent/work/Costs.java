package org.slotmeter.agent.work;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * The cost of each source.
 *
 * @param proc the sampling thread's reads of {@code /proc} and cgroups, with all that it makes of them
 * @param startd the startd's answers, and the ads and logs of jobs
 */
public record Costs(Cost proc, Cost smaps, Cost disk, Cost startd, Cost docker) {
    public static Costs by(LongSupplier clock) {
        return new Costs(new Cost(clock), new Cost(clock), new Cost(clock), new Cost(clock), new Cost(clock));
    }

    public Map<String, Double> seconds() {
        return new TreeMap<>(Map.of(
                "proc",
                proc.seconds(),
                "smaps",
                smaps.seconds(),
                "disk",
                disk.seconds(),
                "startd",
                startd.seconds(),
                "docker",
                docker.seconds()));
    }
}
