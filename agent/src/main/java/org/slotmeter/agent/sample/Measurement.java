package org.slotmeter.agent.sample;

import java.util.List;
import java.util.Set;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Payload;
import org.slotmeter.protocol.model.ProcessUse;

/** Everything that was read of a job for one report. */
public record Measurement(
        MemoryReading memory,
        DiskReading disk,
        Activity activity,
        Mode mode,
        List<ProcessUse> largestProcesses,
        List<ContainerUse> containers,
        List<Payload> payloads,
        Set<BlindSpot> blindSpots) {}
