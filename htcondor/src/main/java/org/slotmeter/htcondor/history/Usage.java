package org.slotmeter.htcondor.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.accounting.Rounding;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.protocol.model.Sizes;

/**
 * What the files say of a job's memory or disk, in that resource's unit.
 *
 * @param request the latest
 * @param slot what its last run was given
 * @param least the least that HTCondor can have measured, which differs from {@code most} where only a rounded figure
 *     is left; both are null where it measured nothing that can be true
 * @param impossibility why a figure was thrown out, in words that follow its name
 */
public record Usage(
        Resource resource,
        @Nullable Long request,
        @Nullable Long slot,
        @Nullable Long least,
        @Nullable Long most,
        @Nullable String impossibility,
        List<Kill> kills) {
    private static final Set<String> MEASUREMENTS =
            Set.of("memoryusage", "residentsetsize", "imagesize", "proportionalsetsizekb", "diskusage");

    /** Whether the request is an expression over HTCondor's own measurements, as the default was until 25.2. */
    public static boolean followsUsage(ClassAd ad, Resource resource) {
        Expression request = ad.expression("Request" + resource.attribute);
        return request != null
                && !(request instanceof Expression.Literal)
                && !Collections.disjoint(ad.namesBehind(request), MEASUREMENTS);
    }

    /** The highest limit that a run certainly reached. */
    public @Nullable Long limitReached() {
        Long highest = null;
        for (Kill kill : kills) {
            highest = kill.enforced() ? Sizes.max(highest, kill.limit()) : highest;
        }
        return highest;
    }

    static Usage of(Job job, List<Run> runs, Resource resource) {
        ClassAd ad = job.ad();
        Long request = Reported.request(job, resource);
        Long slot = null;
        Long most = null;
        String impossibility = objection(resource, job.logged().get(resource.usage));
        List<Kill> kills = new ArrayList<>(0);
        for (Run run : runs) {
            Long figure = run.numbers().get(resource.usage);
            String objection = objection(resource, figure);
            if (objection == null && resource == Resource.MEMORY) {
                objection = Plausibility.objectionInSlot(run.numbers());
            }
            impossibility = impossibility == null ? objection : impossibility;
            if (objection == null && figure != null && figure > 0 && !isCarriedOver(run, resource, most)) {
                most = Sizes.max(most, figure);
            }
            slot = run.numbers().has(resource.slot) ? run.numbers().get(resource.slot) : slot;
            // The latest request can stand for a run's own only if nothing has run since.
            boolean last = run.equals(runs.get(runs.size() - 1));
            Kill kill = Kill.of(
                    run,
                    resource,
                    last && !followsUsage(ad, resource) && !new Retries(ad).awaitsRetry() ? request : null);
            if (kill != null) {
                kills.add(kill);
            }
        }
        Long least = most;
        AdFigure inAd = runs.isEmpty() || ad.names().isEmpty() ? null : AdFigure.of(ad, resource);
        if (inAd != null && impossibility == null && inAd.most() > 0 && objection(resource, inAd.most()) == null) {
            // A log's figure is exact, so an ad matters beside it only if it must be higher.
            if (job.runs().isEmpty() || most == null || inAd.least() > most) {
                least = inAd.least();
                most = inAd.most();
            }
        }
        if (resource == Resource.DISK && "NO".equalsIgnoreCase(ad.text("ShouldTransferFiles"))) {
            return new Usage(resource, request, slot, null, null, impossibility, kills);
        }
        return new Usage(resource, request, slot, least, most, impossibility, kills);
    }

    /** A rerun starts with the queue's figure, which is the earlier peak rounded up. */
    private static boolean isCarriedOver(Run run, Resource resource, @Nullable Long earlierMib) {
        long resident = run.numbers().orZero(Field.RESIDENT_KIB);
        return resource == Resource.MEMORY
                && earlierMib != null
                && AdFigure.mib(resident) == run.numbers().orZero(Field.MEMORY_MIB)
                && (resident == Rounding.roundUp(earlierMib * 1024)
                        || resident == Rounding.roundUp(earlierMib * 1024 - 1023));
    }

    private static @Nullable String objection(Resource resource, @Nullable Long figure) {
        return figure == null ? null : Plausibility.objection(resource.usage, figure);
    }
}
