package org.slotmeter.htcondor.diagnosis;

import java.util.List;
import java.util.Map;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.htcondor.accounting.StartdModel;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;

/** Compares HTCondor's {@code DiskUsage} with the space that a job takes now. */
public final class DiskDiagnosis {
    static final String ATTRIBUTE = "DiskUsage";

    private DiskDiagnosis() {}

    /**
     * The causes of the difference, the largest first.
     *
     * @param measured whether the starter measures this job's disk at all
     * @param highestSeen the most that the starter's walk could have found so far
     */
    public static List<Correction> usage(
            CheckedFigure figure, StartdModel model, DiskFootprint job, boolean measured, long highestSeen) {
        Difference difference = new Difference(ATTRIBUTE, figure, job.used());
        long reported = difference.reported();
        long expected = job.seenBy(model);
        // A sandbox starts at a few KiB, which is 1/1024 of many a size.
        return difference
                .obviousVerdict(!measured || reported < job.used() ? reported : expected)
                .orElseGet(() -> {
                    if (reported < job.used()) {
                        difference.explainLargestFirst(unseen(job));
                    }
                    if (!measured) {
                        difference.explain(Cause.NOT_MEASURED, Long.MAX_VALUE);
                    } else if (reported < job.used()) {
                        difference.explainLargestFirst(undercounted(job, model));
                        difference.explain(Cause.STALE, expected - reported);
                    } else {
                        difference.explainRounding(expected);
                        difference.explainLargestFirst(overcounted(job, model));
                        difference.explain(Cause.STALE, highestSeen - expected);
                    }
                    return difference.corrections();
                });
    }

    /** On a volume of the job's own, HTCondor reads the blocks in use and does not walk. */
    private static Map<Cause, Long> unseen(DiskFootprint job) {
        return Map.of(
                Cause.DELETED_FILES,
                job.volume() == null ? job.deleted() : 0,
                Cause.CONTAINER_OUTSIDE_JOB,
                job.layers());
    }

    private static Map<Cause, Long> undercounted(DiskFootprint job, StartdModel model) {
        return job.volume() != null
                ? Map.of()
                : Map.of(
                        Cause.SMALL_FILES,
                        job.overhead(),
                        Cause.HARD_LINKS,
                        model.skipsHardLinks() ? job.linked() - job.common() : 0);
    }

    private static Map<Cause, Long> overcounted(DiskFootprint job, StartdModel model) {
        return job.volume() != null
                ? Map.of()
                : Map.of(
                        Cause.SPARSE_FILES,
                        job.holes(),
                        Cause.HARD_LINKS,
                        model.skipsHardLinks() ? 0 : job.repeated() + job.common());
    }
}
