package org.slotmeter.htcondor.diagnosis;

import java.util.EnumMap;
import java.util.Map;
import org.slotmeter.htcondor.accounting.Footprint;
import org.slotmeter.htcondor.accounting.Formula;

/**
 * The moments of a run that explain its memory figures.
 *
 * @param peak the highest use seen or proven; at least that of {@code atPeak}
 * @param highest for each formula, the moment at which it gave the most
 */
public record MemoryHistory(
        Footprint now, Footprint atPeak, long peak, Map<Formula, Footprint> highest, long highestVirtual) {
    public static final MemoryHistory EMPTY = new MemoryHistory(Footprint.NONE, Footprint.NONE, 0, Map.of(), 0);

    public MemoryHistory with(Footprint next) {
        Map<Formula, Footprint> records = new EnumMap<>(Formula.class);
        for (Formula formula : Formula.values()) {
            Footprint record = highestFor(formula);
            records.put(formula, formula.value(next) >= formula.value(record) ? next : record);
        }
        return new MemoryHistory(
                next,
                next.used() >= atPeak.used() ? next : atPeak,
                Math.max(peak, next.used()),
                records,
                Math.max(highestVirtual, next.virtual()));
    }

    /** Takes in a peak that is known without having been seen. */
    public MemoryHistory withPeakOfAtLeast(long bytes) {
        return new MemoryHistory(now, atPeak, Math.max(peak, bytes), highest, highestVirtual);
    }

    public long highestValue(Formula formula) {
        return formula.value(highestFor(formula));
    }

    Footprint highestFor(Formula formula) {
        return highest.getOrDefault(formula, Footprint.NONE);
    }
}
