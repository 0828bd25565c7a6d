package org.slotmeter.sizer;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.history.State;

/** Gives every waiting job its owner's request again. */
public final class Undo {
    /** How many jobs were put back. {@code running} counts sized jobs that were left as they are, because they run. */
    public record Result(long putBack, long running) {}

    private Undo() {}

    /** The jobs are opted out as well, or a sizer that still runs would size them again. */
    public static Result everyJob() {
        Map<Map<String, String>, List<JobId>> edits = new HashMap<>();
        List<JobId> heldForNothing = new ArrayList<>();
        List<JobId> running = new ArrayList<>();
        Schedd.queue(SizerMarks.OWNERS_MEMORY + " isnt undefined", ad -> {
            QueuedJob job = QueuedJob.of(ad);
            Map<String, String> attributes = attributesFor(job);
            if (job.state() == State.RUNNING) {
                running.add(job.id());
            } else if (!attributes.isEmpty() && job.state().waits()) {
                attributes.put(SizerMarks.CONSENT, "false");
                edits.computeIfAbsent(attributes, absent -> new ArrayList<>()).add(job.id());
                if (job.awaitsRelease()) {
                    heldForNothing.add(job.id());
                }
            }
        });
        edits.forEach((attributes, jobs) -> Schedd.edit(jobs, Schedd.NOT_RUNNING, attributes));
        Schedd.release(heldForNothing);
        return new Result(edits.values().stream().mapToLong(List::size).sum(), running.size());
    }

    /** Empty if the job is not sized. */
    static Map<String, String> attributesFor(QueuedJob job) {
        Map<String, String> attributes = new LinkedHashMap<>();
        if (!job.hasStaleMarks() && (job.sized() == null || job.owners().memory() == null)) {
            return attributes;
        }
        attributes.putAll(SizedAd.undoMemory(requireNonNullElse(job.owners().memory(), "")));
        if (job.hasStaleMarks()) {
            attributes.remove("RequestMemory");
        }
        if (job.owners().disk() != null && (job.sized() == null || job.sized().diskKib() != null)) {
            attributes.putAll(SizedAd.undoDisk(job.owners().disk()));
        }
        return attributes;
    }
}
