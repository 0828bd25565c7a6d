package org.slotmeter.advice.explain;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.history.Reported;
import org.slotmeter.htcondor.history.State;

/**
 * What was requested, recorded and can be believed of one job, and what is wrong.
 *
 * @param sizing what the sizer did to it, or would have done
 */
public record Explanation(
        String id,
        @Nullable String globalId,
        @Nullable String owner,
        @Nullable String dagNode,
        String file,
        State state,
        int runs,
        Reported reported,
        PeakBounds believedMemory,
        PeakBounds believedDisk,
        List<Finding> findings,
        @Nullable String sizing) {}
