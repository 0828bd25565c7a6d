package org.slotmeter.protocol.model;

import java.time.Instant;

/**
 * The numbers of one report.
 *
 * @param measuredAt wall time, which only labels the sample: the clock may step
 * @param runMillis time since the job started, from a clock that never steps
 */
public record Sample(
        Instant measuredAt,
        long runMillis,
        int processes,
        Memory memory,
        Disk disk,
        Activity activity,
        StartdFigures htcondor) {}
