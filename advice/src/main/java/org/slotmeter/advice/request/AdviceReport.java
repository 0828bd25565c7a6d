package org.slotmeter.advice.request;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code slotmeter advise} and {@code /v1/advice}.
 *
 * @param groups those with the most runs first
 * @param jobsLeftOut jobs with no memory figure that can be believed
 */
public record AdviceReport(
        List<Advice> groups, long jobsLeftOut, @Nullable Long largestSlotMib, List<String> notes) {}
