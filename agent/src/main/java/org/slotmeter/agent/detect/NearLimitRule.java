package org.slotmeter.agent.detect;

import org.slotmeter.protocol.model.Sizes;

/** A job that has little room left under its limit. Cache does not count: it gives way. */
final class NearLimitRule {
    private NearLimitRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        Long used = job.report().limitedBytes();
        Long limit = job.memory().limitBytes();
        if (used == null) {
            return Verdict.CANNOT_TELL;
        }
        if (limit == null || limit == 0 || used < limit * settings.get(Threshold.NEAR_LIMIT)) {
            return Verdict.QUIET;
        }
        return Verdict.of(Finding.of(
                "",
                "The job holds " + Sizes.format(used) + ", " + Wording.percent((double) used / limit)
                        + "% of its limit of " + Sizes.format(limit) + "; past that it is swapped or killed.",
                "Submit jobs like it with " + job.report().suggestedMemoryLine() + ".",
                "used_bytes",
                used,
                "limit_bytes",
                limit));
    }
}
