package org.slotmeter.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything known about one run of a job at its latest report.
 *
 * @param key unique for this run, and safe in a URL
 * @param ending null while the job runs
 * @param samples reports made (agent) or received (collector)
 */
public record JobRecord(
        String key,
        String node,
        Identity identity,
        Sample sample,
        List<Correction> corrections,
        Breakdown breakdown,
        @Nullable Ending ending,
        long samples) {
    public JobRecord {
        corrections = List.copyOf(corrections);
    }

    public JobState state() {
        return ending == null ? JobState.RUNNING : JobState.ENDED;
    }
}
