package org.slotmeter.sizer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.htcondor.history.State;

/**
 * Finds the idle jobs that their new size keeps from every slot, though their owner's request would match one. A worker
 * may take only large jobs, and the only worker that is large enough may leave.
 */
final class StrandedJobs {
    /** One job is looked into for all that are like it. */
    private record Likeness(@Nullable Candidate candidate, int requirements, QueuedJob.@Nullable Sized sized) {
        static Likeness of(QueuedJob job) {
            return new Likeness(job.candidate(), job.requirementsHash(), job.sized());
        }
    }

    private record Verdict(boolean stranded, long at) {}

    private final Workers workers;
    private final Map<Likeness, Verdict> verdicts = new HashMap<>();

    StrandedJobs(Workers workers) {
        this.workers = workers;
    }

    List<QueuedJob> in(List<QueuedJob> queue, long now) {
        Map<Likeness, List<QueuedJob>> alike =
                queue.stream().filter(StrandedJobs::couldGoBack).collect(Collectors.groupingBy(Likeness::of));
        verdicts.values().removeIf(verdict -> now - verdict.at() >= Workers.KEPT_SECONDS);
        List<QueuedJob> unjudged = alike.entrySet().stream()
                .filter(each -> !verdicts.containsKey(each.getKey()))
                .map(each -> each.getValue().get(0))
                .toList();
        WholeAds.ofSome(
                unjudged,
                (job, ad) -> verdicts.put(
                        Likeness.of(job),
                        new Verdict(
                                ad != null
                                        && job.sized() != null
                                        && workers.strands(ad, job.sized().rungs(), now),
                                now)));
        return alike.entrySet().stream()
                .filter(each -> verdicts.getOrDefault(each.getKey(), new Verdict(false, now))
                        .stranded())
                .flatMap(each -> each.getValue().stream())
                .toList();
    }

    /** A job that was raised after a run has already outgrown its owner's request. */
    private static boolean couldGoBack(QueuedJob job) {
        return job.state() == State.IDLE
                && job.sized() != null
                && job.candidate() != null
                && (job.starts() == 0 || job.requestMib() < job.candidate().memoryMib());
    }
}
