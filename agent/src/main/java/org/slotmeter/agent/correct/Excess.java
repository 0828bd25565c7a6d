package org.slotmeter.agent.correct;

import static org.slotmeter.protocol.model.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.advice.SubmitLines;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** A job's true use over its slot, with the subcode and reason of the hold that it may bring. */
public record Excess(int subcode, String reason) {
    /** Null if the job fits. The slot's size comes from the startd: a request in the job's own ad decides nothing. */
    public static @Nullable Excess of(Report report, boolean isThrashing) {
        Sample sample = report.record().sample();
        long memory = Sizes.orZero(sample.memory().usedBytes());
        long disk = Sizes.orZero(sample.disk().usedBytes());
        Long slotMemory = report.slotMemoryBytes();
        Long slotDisk = report.slotDiskBytes();
        boolean thrashes = isThrashing && report.isAtItsLimit();
        if (slotMemory != null && (thrashes || memory > slotMemory)) {
            long swap = Sizes.orZero(sample.memory().swapBytes());
            return new Excess(
                    Ending.MEMORY_SUBCODE,
                    "slotmeter: the job " + (thrashes ? "thrashes, and " : "") + "holds " + Sizes.format(memory)
                            + (swap < MIB ? "" : " (" + Sizes.format(swap) + " in swap)") + " in a slot of "
                            + Sizes.format(slotMemory) + ". Resubmit it with "
                            + SubmitLines.memory(
                                    Math.max(report.suggestedMemoryMib(), slotMemory / MIB + Resource.MEMORY.step)));
        }
        // A default request is only the size of the input, and leaves no room even for blocks and directories.
        if (slotDisk != null && disk > slotDisk + 16 * MIB) {
            return new Excess(
                    Ending.DISK_SUBCODE,
                    "slotmeter: the job holds " + Sizes.format(disk) + " of disk in a slot of " + Sizes.format(slotDisk)
                            + ". Resubmit it with " + report.suggestedDiskLine());
        }
        return null;
    }
}
