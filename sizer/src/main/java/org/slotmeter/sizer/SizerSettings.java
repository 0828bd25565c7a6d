package org.slotmeter.sizer;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.request.SizeLimits;
import org.slotmeter.advice.sizing.Candidate;

/**
 * What a site has chosen for its sizer.
 *
 * @param groupModes by accounting group, in lower case. A subgroup follows its parent unless it is named itself
 * @param exempt an expression on a job's ad; null if no job is exempt
 * @param reconfigGap the least time between two reconfigurations of the schedd
 */
public record SizerSettings(
        SizerMode mode,
        Map<String, SizerMode> ownerModes,
        Map<String, SizerMode> groupModes,
        @Nullable String exempt,
        SizeLimits limits,
        Path stateDirectory,
        Duration interval,
        Duration reconfigGap) {
    /** Owners choose their jobs' groups, so what is set for an owner comes first. */
    SizerMode modeOf(Candidate job) {
        SizerMode chosen = ownerModes.get(job.kind().owner());
        for (String group = job.group().toLowerCase(Locale.ROOT);
                chosen == null && !group.isEmpty();
                group = group.substring(0, Math.max(0, group.lastIndexOf('.')))) {
            chosen = groupModes.get(group);
        }
        return requireNonNullElse(chosen, mode);
    }

    /** True of the jobs that are not exempt. */
    String notExempt() {
        return exempt == null ? "true" : "((" + exempt + ") isnt true)";
    }
}
