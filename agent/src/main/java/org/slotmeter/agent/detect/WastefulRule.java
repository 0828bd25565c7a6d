package org.slotmeter.agent.detect;

import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Sizes;

/** A long job far below its memory request. */
final class WastefulRule {
    private WastefulRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        Memory memory = job.memory();
        Long request = memory.requestBytes();
        double age = job.record().sample().runMillis() / 1000.0;
        if (memory.peakBytes() == null || memory.usedBytes() == null) {
            return Verdict.CANNOT_TELL;
        }
        long need = memory.peakBytes() + job.report().mostMappedBytes();
        if (request == null
                || age < settings.get(Threshold.WASTEFUL_AGE)
                || need > request * settings.get(Threshold.WASTEFUL_USED)
                || request - need < settings.get(Threshold.WASTEFUL_UNUSED)) {
            return Verdict.QUIET;
        }
        return Verdict.of(Finding.of(
                "",
                "In " + Wording.time(age) + " the job has needed at most " + Sizes.format(need) + " of the "
                        + Sizes.format(request) + " that it requested.",
                "If it ends this way, " + job.report().suggestedMemoryLine()
                        + " would do, and jobs like it would start sooner.",
                "peak_bytes",
                memory.peakBytes(),
                "request_bytes",
                request));
    }
}
