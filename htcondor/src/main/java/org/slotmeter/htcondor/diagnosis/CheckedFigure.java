package org.slotmeter.htcondor.diagnosis;

import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Origin;

/**
 * One of HTCondor's figures, checked.
 *
 * @param bytes null where HTCondor has none, or one that cannot be true
 * @param impossibility why it cannot be true, in words that follow the attribute's name
 */
public record CheckedFigure(
        Origin origin, @Nullable Long bytes, @Nullable String impossibility) {
    /** HTCondor has kept sizes in signed and unsigned counters of 32 bits, in KiB. */
    private static final long WRAP_BYTES = (1L << 32) * KIB;

    public static CheckedFigure modelled(long bytes) {
        return new CheckedFigure(Origin.MODELLED, bytes == 0 ? null : bytes, null);
    }

    /**
     * Checks a figure by rule.
     *
     * @param unit bytes for each 1 of {@code raw}
     * @param capacity the most that the host could hold
     * @param expected what HTCondor's own formula gives; a sum that repeats pages can pass {@code capacity}
     */
    public static CheckedFigure observed(@Nullable Long raw, long unit, long capacity, long expected) {
        if (raw == null || raw == 0) {
            return new CheckedFigure(Origin.OBSERVED, null, null); // Zero means "not sampled".
        }
        String stated = raw + (unit == MIB ? " MiB" : " KiB");
        if (raw < 0) {
            return impossible(stated + ", and a size cannot be negative");
        }
        if (raw > (1L << 62) / unit || (raw * unit > capacity && raw * unit / 2 > expected)) {
            return impossible(stated + ", more than this machine could hold");
        }
        long bytes = raw * unit;
        if (Difference.matters(bytes, expected)) {
            if (expected >= WRAP_BYTES && !Difference.matters(bytes, expected % WRAP_BYTES)) {
                return impossible(stated + ", which is what is left after a 32-bit counter wrapped");
            }
            if (isCounterLimit(raw)) {
                return impossible(stated + ", which is the limit of a 32-bit counter and not a measurement");
            }
        }
        return new CheckedFigure(Origin.OBSERVED, bytes, null);
    }

    private static boolean isCounterLimit(long raw) {
        return Math.abs(raw - (1L << 31)) <= 2 || Math.abs(raw - (1L << 32)) <= 2;
    }

    private static CheckedFigure impossible(String why) {
        return new CheckedFigure(Origin.OBSERVED, null, why);
    }
}
