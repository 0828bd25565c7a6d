package org.slotmeter.agent.detect;

import static org.slotmeter.protocol.model.Sizes.MIB;

import org.slotmeter.agent.correct.Endings;
import org.slotmeter.htcondor.advice.SubmitLines;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sizes;

/** A kill since the last report, or a run that ended with one. */
final class OomKilledRule {
    /** A peak can pass the limit by a little, which should not cost a step. */
    private static final long OVERSHOOT_MIB = 8;

    private OomKilledRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        long kills = Sizes.orZero(job.record().sample().activity().oomKills());
        long before = job.previous() == null
                ? 0
                : Sizes.orZero(job.previous().sample().activity().oomKills());
        Ending ending = job.record().ending();
        boolean fatal = ending != null && ending.kind() == Ending.Kind.OUT_OF_MEMORY;
        if (kills <= before && !fatal) {
            return Verdict.QUIET;
        }
        Ending.OomScope scope =
                ending != null && fatal ? ending.oomScope() : job.report().oomScope();
        String advice = scope == Ending.OomScope.HOST
                ? "Resubmit it unchanged, and find what else took this machine's memory."
                : scope == Ending.OomScope.CHILD_LIMIT
                        ? "Raise the limit that the job itself sets, such as docker run's --memory."
                        : "Resubmit it with "
                                + SubmitLines.memory(Resource.MEMORY.slotFor(2.0
                                        * (double) (Sizes.orZero(job.memory().peakBytes()) / MIB - OVERSHOOT_MIB)))
                                + "; how much more it needed is unknown.";
        return Verdict.of(Finding.of(
                "",
                (fatal ? "The job was " : "A process of the job was ")
                        + (scope == null ? "killed for lack of memory" : Endings.describe(scope)) + ".",
                advice,
                "kills",
                kills == 0 ? null : kills,
                "scope",
                scope == null ? null : scope.label(),
                "peak_bytes",
                job.memory().peakBytes(),
                "limit_bytes",
                job.memory().limitBytes()));
    }
}
