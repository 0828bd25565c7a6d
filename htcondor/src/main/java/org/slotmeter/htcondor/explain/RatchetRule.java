package org.slotmeter.htcondor.explain;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.accounting.Rounding;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.htcondor.files.Numbers;
import org.slotmeter.htcondor.history.AdFigure;
import org.slotmeter.htcondor.history.Evidence;
import org.slotmeter.htcondor.history.Kill;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.htcondor.history.Run;
import org.slotmeter.htcondor.history.Usage;

/** A request that follows the job's own rounded usage. It grows with each eviction, and never falls. */
final class RatchetRule {
    private RatchetRule() {}

    static Optional<Finding> find(Evidence evidence, Resource resource, Fixes fixes) {
        String inLog = grewBetweenRuns(evidence.job().runs(), resource);
        ClassAd ad = evidence.job().ad();
        boolean follows = Usage.followsUsage(ad, resource);
        String explanation = inLog != null ? inLog : inQueue(evidence, resource, follows);
        if (explanation == null) {
            return Optional.empty();
        }
        return Optional.of(Finding.of(
                RequestCause.REQUEST_RATCHET,
                follows || inLog != null,
                explanation + " Until 25.2, that is what a job with no request_" + resource.noun() + " gets."
                        + (resource == Resource.MEMORY && comparesMemoryWithANumber(ad)
                                ? " A clause on Memory in the requirements does not set the request."
                                : ""),
                fixes.request(resource)));
    }

    private static @Nullable String grewBetweenRuns(List<Run> runs, Resource resource) {
        StringJoiner requests = new StringJoiner(" to ");
        for (int i = 1; i < runs.size(); i++) {
            Numbers before = runs.get(i - 1).numbers();
            long request = runs.get(i).numbers().orZero(resource.request);
            long rounded = resource == Resource.MEMORY
                    ? AdFigure.mib(Rounding.roundUp(before.orZero(Field.RESIDENT_KIB)))
                    : Rounding.roundUp(before.orZero(Field.DISK_KIB));
            if (before.has(resource.request)
                    && matters(resource, request, before.orZero(resource.request))
                    && (request == rounded || request == resource.slotFor((double) rounded))
                    && Kill.of(runs.get(i - 1), resource, null) == null) {
                if (requests.length() == 0) {
                    requests.add(resource.show(before.orZero(resource.request)));
                }
                requests.add(resource.show(request));
            }
        }
        return requests.length() == 0
                ? null
                : "Between runs the " + resource.noun() + " request grew from " + requests
                        + ", each time to the last run's usage as the schedd rounds it up.";
    }

    private static @Nullable String inQueue(Evidence evidence, Resource resource, boolean follows) {
        ClassAd ad = evidence.job().ad();
        Long request = evidence.of(resource).request();
        if (request == null
                || ad.names().isEmpty()
                || !evidence.job().state().waits()
                || evidence.runs().isEmpty()
                || !matters(resource, request, 0)) {
            return null;
        }
        AdFigure usage = AdFigure.of(ad, resource);
        boolean adopted = usage != null
                && usage.least() < usage.shown()
                && (request == usage.shown()
                        || (resource == Resource.DISK && request == resource.slotFor((double) usage.shown())));
        if (!follows && !adopted) {
            return null;
        }
        String start = "Request" + resource.attribute + " is now " + resource.show(request)
                + (follows ? " because it follows " : ", which is ");
        if (!adopted || usage == null) {
            return start + "the sizes that HTCondor recorded, and these never fall.";
        }
        return start + "the job's own usage, "
                + (usage.least() == usage.most() ? "" : "between " + usage.least() + " and ")
                + resource.show(usage.most()) + ", rounded up by the schedd"
                + (request == usage.shown() ? "." : " to " + usage.shown() + " and then by the startd to a whole MiB.");
    }

    /** Whether a request needs a slot that is larger by over 16 MiB. */
    private static boolean matters(Resource resource, long request, long before) {
        return resource.slotFor((double) request) - resource.slotFor((double) before) > 16 * MIB / resource.unitBytes;
    }

    private static boolean comparesMemoryWithANumber(ClassAd ad) {
        return Clause.allOf(ad).stream()
                .anyMatch(clause ->
                        clause.resource() == Resource.MEMORY && !clause.names().contains("requestmemory"));
    }
}
