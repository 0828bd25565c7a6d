package org.slotmeter.htcondor.history;

import static org.slotmeter.protocol.model.Ending.DISK_SUBCODE;
import static org.slotmeter.protocol.model.Ending.MEMORY_SUBCODE;

import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.Hold;
import org.slotmeter.htcondor.ads.Stop;
import org.slotmeter.htcondor.classad.ClassAd;

/**
 * Whether a run was stopped for its size. Proof comes from HTCondor's codes, from a policy's clauses and from the
 * figures. A site's own words can only suggest, and count for nothing against figures that contradict them.
 *
 * @param forAddressSpace whether a policy tested {@code ImageSize}, and that was well above the memory in use
 * @param forWaste whether a policy stopped it for using too little of its memory
 */
public record Blame(@Nullable Kill memory, @Nullable Kill disk, boolean forAddressSpace, boolean forWaste) {
    private static final Blame NONE = new Blame(null, null, false, false);

    static final Pattern MEMORY_WORDS = words("memory|ResidentSetSize|\\b(OOM|RSS|RAM)\\b");
    static final Pattern DISK_WORDS = words("disk|scratch");
    private static final Pattern MEMORY_LIMIT = words("memory limit of (\\d{1,9}) ?m");
    private static final Pattern DISK_LIMIT = words("allocated disk \\((\\d{1,9}(?:\\.\\d{1,9})?) ?([KMGT])i?B\\)");

    /**
     * Judges one run.
     *
     * @param requests what stands in where the run does not say what it requested; it gives null if nothing can
     */
    static Blame of(Run run, ClassAd job, Function<Resource, @Nullable Long> requests) {
        Stop stop = run.stop();
        if (stop == null) {
            return NONE;
        }
        Resource enforced = enforcedResource(stop);
        if (enforced == null) {
            return stop.byAPolicy() ? new PolicyInquiry(run, stop, job, requests).blame() : NONE;
        }
        Long limit = statedLimit(stop, enforced);
        limit = limit == null ? run.numbers().get(enforced.slot) : limit;
        limit = limit == null ? request(run, enforced, requests) : limit;
        Kill kill = new Kill(run, stop, plausible(enforced, limit), Kill.Basis.LIMIT);
        return enforced == Resource.MEMORY ? new Blame(kill, null, false, false) : new Blame(null, kill, false, false);
    }

    public @Nullable Kill of(Resource resource) {
        return resource == Resource.MEMORY ? memory : disk;
    }

    /** Subcodes 102 and 104 mean memory and disk only beside codes 21 and 34. */
    private static @Nullable Resource enforcedResource(Stop stop) {
        boolean coded = stop.subcode() == MEMORY_SUBCODE || stop.subcode() == DISK_SUBCODE;
        if (coded && (stop.code() == Hold.OUT_OF_RESOURCES || stop.code() == Hold.STARTD_POLICY)) {
            return stop.subcode() == DISK_SUBCODE ? Resource.DISK : Resource.MEMORY;
        }
        if (stop.code() == Hold.OUT_OF_RESOURCES) {
            return DISK_WORDS.matcher(stop.reason()).find()
                            && !MEMORY_WORDS.matcher(stop.reason()).find()
                    ? Resource.DISK
                    : Resource.MEMORY;
        }
        return stop.reason().contains("OOM killed by cgroup memory limit") ? Resource.MEMORY : null;
    }

    private static @Nullable Long statedLimit(Stop stop, Resource resource) {
        Matcher stated = (resource == Resource.MEMORY ? MEMORY_LIMIT : DISK_LIMIT).matcher(stop.reason());
        if (!stated.find()) {
            return null;
        }
        int unit =
                resource == Resource.MEMORY ? 0 : "KMGT".indexOf(stated.group(2).toUpperCase(Locale.ROOT));
        return (long) (Double.parseDouble(stated.group(1)) * Math.pow(1024, unit));
    }

    static @Nullable Long request(Run run, Resource resource, Function<Resource, @Nullable Long> requests) {
        return run.numbers().has(resource.request) ? run.numbers().get(resource.request) : requests.apply(resource);
    }

    static @Nullable Long plausible(Resource resource, @Nullable Long limit) {
        return limit == null || limit <= 0 || Plausibility.objection(resource.usage, limit) != null ? null : limit;
    }

    static Pattern words(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
}
