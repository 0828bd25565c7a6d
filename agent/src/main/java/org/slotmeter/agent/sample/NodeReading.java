package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Counters;
import org.slotmeter.agent.kernel.Pressure;
import org.slotmeter.agent.kernel.ProcFs;

/** The machine's own memory counters. */
public record NodeReading(
        Counters meminfo, Counters vmstat, @Nullable Pressure pressure) {
    public static NodeReading of(ProcFs proc) {
        return new NodeReading(
                proc.counters("meminfo"), proc.counters("vmstat"), Pressure.parse(proc.text("pressure/memory")));
    }
}
