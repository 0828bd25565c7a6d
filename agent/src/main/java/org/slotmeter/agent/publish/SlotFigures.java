package org.slotmeter.agent.publish;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One slot's ad for STARTD_CRON.
 *
 * @param selector the constraint that picks the slot while it runs this job
 * @param attributes numbers and ClassAd literals, with null for undefined
 * @param mayHold whether a shipped snippet can hold the job on this ad
 */
record SlotFigures(String selector, Map<String, @Nullable Object> attributes, boolean mayHold) {
    /** The startd keeps an ad until another takes its place. */
    static final SlotFigures WITHDRAWN = new SlotFigures("false", Map.of(), false);

    private static final double NOTABLE_SHARE = 0.02;
    private static final double NOTABLE_AMOUNT = 0.1;

    boolean namesJob() {
        return !attributes.isEmpty();
    }

    /** Whether the job differs, or one of the attributes that reach its history, whose names end in Usage. */
    boolean isNewsAfter(SlotFigures earlier) {
        return !selector.equals(earlier.selector)
                || attributes.entrySet().stream()
                        .anyMatch(each -> each.getKey().endsWith("Usage")
                                && differ(each.getValue(), earlier.attributes.get(each.getKey())));
    }

    private static boolean differ(@Nullable Object now, @Nullable Object then) {
        if (now instanceof Number one && then instanceof Number other) {
            return Math.abs(one.doubleValue() - other.doubleValue())
                    > Math.max(NOTABLE_AMOUNT, NOTABLE_SHARE * other.doubleValue());
        }
        return !Objects.equals(now, then);
    }

    StringBuilder appendTo(StringBuilder text) {
        text.append("SlotMergeConstraint = ").append(selector).append('\n');
        attributes.forEach((name, value) -> text.append(name)
                .append(" = ")
                .append(value == null ? "undefined" : value)
                .append('\n'));
        return text;
    }
}
