package org.slotmeter.sizer;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;

/** Fetches jobs' whole ads, which matching needs. They are dear, so each owner gets a share that no other can use up. */
final class WholeAds {
    private static final int MOST_OWNERS = 20;
    private static final int MOST_JOBS_OF_AN_OWNER = 200;

    private WholeAds() {}

    /** Takes each owner's first jobs, and leaves the rest for a later pass. An ad is null if it is gone or too large. */
    static void ofSome(List<QueuedJob> jobs, BiConsumer<QueuedJob, @Nullable ClassAd> reader) {
        List<List<QueuedJob>> byOwner = new ArrayList<>(jobs.stream()
                .collect(Collectors.groupingBy(job ->
                        job.candidate() == null ? "" : job.candidate().kind().owner()))
                .values());
        Collections.shuffle(byOwner);
        for (List<QueuedJob> all : byOwner.subList(0, Math.min(MOST_OWNERS, byOwner.size()))) {
            List<QueuedJob> some = all.subList(0, Math.min(MOST_JOBS_OF_AN_OWNER, all.size()));
            Map<JobId, ClassAd> ads = new HashMap<>();
            Schedd.wholeAds(some.stream().map(QueuedJob::id).toList()).forEach(ad -> ads.put(JobId.of(ad), ad));
            some.forEach(job -> reader.accept(job, ads.get(job.id())));
        }
    }
}
