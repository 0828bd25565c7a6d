package org.slotmeter.htcondor.ads;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cores and cards that a job was given.
 *
 * @param cores null if that is unknown
 * @param cards their ids, each once; null if it is not known which, if any, were assigned
 */
public record Allotment(@Nullable Long cores, @Nullable List<String> cards) {
    public static final Allotment UNKNOWN = new Allotment(null, null);

    private static final long MOST_CORES = 100_000;
    private static final int MOST_CARDS = 64;
    private static final Pattern CARD = Pattern.compile("[\\w/:.-]{1,80}");

    static Allotment of(@Nullable Long cores, @Nullable String assignedGpus) {
        if (cores == null || cores < 1 || cores > MOST_CORES) {
            return UNKNOWN;
        }
        return new Allotment(
                cores,
                Stream.of(requireNonNullElse(assignedGpus, "").split(",", -1))
                        .map(String::strip)
                        .filter(id -> CARD.matcher(id).matches())
                        .distinct()
                        .limit(MOST_CARDS)
                        .toList());
    }
}
