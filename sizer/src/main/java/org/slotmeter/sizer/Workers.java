package org.slotmeter.sizer;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.LongAds;
import org.slotmeter.htcondor.classad.Value;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.htcondor.history.Slots;
import org.slotmeter.protocol.model.Sizes;

/** What the pool's slots allow. It asks only when it must, and keeps the answers for a while. */
final class Workers {
    static final long KEPT_SECONDS = 300;
    private static final int MOST_REMEMBERED = 1000;
    private static final String WHOLE_SLOTS = "DynamicSlot =!= true";

    /** From then on every worker says whether it gives jobs volumes of their own. */
    private static final Version TELLS_OF_VOLUMES = new Version(25, 0, 0);

    private final Map<String, Long> largest = new HashMap<>();
    private List<ClassAd> slots = List.of();
    private long slotsReadAt;
    private boolean chooseByRequest;
    private boolean diskMayBeLowered;
    private long diskAskedAt;

    /** On a volume that is too small, a job can fail with a full disk instead of being stopped, and so never retry. */
    boolean mayLowerDisk(long now) {
        if (now - diskAskedAt >= KEPT_SECONDS) {
            diskMayBeLowered = false;
            diskAskedAt = now;
            List<ClassAd> all = LongAds.parseAll(Tools.run(
                    "condor_status",
                    "-constraint",
                    WHOLE_SLOTS,
                    "-long",
                    "-attributes",
                    "CondorVersion,IsEnforcingDiskUsage"));
            diskMayBeLowered = !all.isEmpty()
                    && all.stream()
                            .allMatch(slot -> !slot.isTrue("IsEnforcingDiskUsage")
                                    && Version.find(requireNonNullElse(slot.text("CondorVersion"), ""))
                                            .filter(version -> version.compareTo(TELLS_OF_VOLUMES) >= 0)
                                            .isPresent());
        }
        return diskMayBeLowered;
    }

    /** The most of a resource, up to what is wanted, that a slot which this job matches could give it; 0 if there is none. */
    long mostFor(ClassAd job, Resource resource, long wanted, long now) {
        readSlots(now);
        if (largest.size() > MOST_REMEMBERED) {
            largest.clear();
        }
        // The jobs of a cluster that require the same are the same to any slot, for all but the oddest policies.
        ClassAd asked = with(job, resource, wanted)
                .project(List.of("Requirements", "ClusterId", "RequestMemory", "RequestDisk"));
        return largest.computeIfAbsent(resource + asked.unparse(), key -> search(job, resource, wanted));
    }

    /** Whether any slot chooses its jobs by what they request, so that a job may match only at its owner's size. */
    boolean chooseByRequest(long now) {
        readSlots(now);
        return chooseByRequest;
    }

    /** Whether a sized job matches no slot on some rung, though it would with its owner's requests. */
    boolean strands(ClassAd job, List<Long> rungs, long now) {
        readSlots(now);
        List<Slots.Kind> kinds = kindsFor(job);
        Predicate<ClassAd> hasASlot = asked -> kinds.stream().anyMatch(kind -> matches(asked, kind.ad()));
        ClassAd.Builder asSubmitted = new ClassAd.Builder()
                .putAll(job)
                .put("RequestMemory", new Expression.Reference(SizerMarks.OWNERS_MEMORY));
        if (SizerMarks.isInForce(job, Resource.DISK)) {
            asSubmitted.put("RequestDisk", new Expression.Reference(SizerMarks.OWNERS_DISK));
        }
        return hasASlot.test(asSubmitted.build())
                && !rungs.stream().allMatch(rung -> hasASlot.test(with(job, Resource.MEMORY, rung)));
    }

    private void readSlots(long now) {
        if (now - slotsReadAt >= KEPT_SECONDS || slots.isEmpty()) {
            slots = LongAds.parseAll(Tools.run("condor_status", "-constraint", WHOLE_SLOTS, "-long"));
            slotsReadAt = now;
            largest.clear();
            chooseByRequest = slots.stream()
                    .flatMap(slot -> slot.namesBehind(new Expression.Reference("Start")).stream())
                    .anyMatch(Set.of("requestmemory", "requestdisk")::contains);
        }
    }

    private List<Slots.Kind> kindsFor(ClassAd job) {
        Set<String> needed = new HashSet<>(job.namesBehind(new Expression.Reference("Requirements")));
        needed.add("start");
        return Slots.of(slots, needed).kinds();
    }

    private long search(ClassAd job, Resource resource, long wanted) {
        long steps = 0;
        for (Slots.Kind kind : kindsFor(job)) {
            ClassAd slot = kind.ad();
            long tooMany = Math.min(wanted, Sizes.orZero(slot.number(resource.attribute))) / resource.step + 1;
            if (tooMany > steps + 1 && matches(with(job, resource, (steps + 1) * resource.step), slot)) {
                // Either side can bound the request itself, below the slot's size.
                for (steps++; tooMany > steps + 1; ) {
                    long middle = (steps + tooMany) / 2;
                    boolean fits = matches(with(job, resource, middle * resource.step), slot);
                    steps = fits ? middle : steps;
                    tooMany = fits ? tooMany : middle;
                }
            }
        }
        return steps * resource.step;
    }

    private static boolean matches(ClassAd job, ClassAd slot) {
        return job.evaluate("Requirements", slot).isTrue()
                && slot.evaluate("Start", job).isTrue();
    }

    static ClassAd with(ClassAd job, Resource resource, long amount) {
        return new ClassAd.Builder()
                .putAll(job)
                .put("Request" + resource.attribute, new Expression.Literal(new Value.Int(amount)))
                .build();
    }
}
