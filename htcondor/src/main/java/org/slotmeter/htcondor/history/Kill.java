package org.slotmeter.htcondor.history;

import static org.slotmeter.protocol.model.Ending.DISK_SUBCODE;
import static org.slotmeter.protocol.model.Ending.MEMORY_SUBCODE;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.Hold;
import org.slotmeter.htcondor.files.Field;

/**
 * A run that was stopped for its size.
 *
 * @param limit null if the files do not give it
 * @param enforced true where the limit was certainly reached; false for a policy, which may have tested anything
 */
public record Kill(Run run, @Nullable Long limit, boolean enforced) {

    private static final Set<Long> POLICY_CODES = Set.of(0L, 3L, 21L, 26L);
    private static final Pattern MEMORY_WORDS = words("memory|ResidentSetSize|\\bOOM\\b|\\bRSS\\b");
    private static final Pattern DISK_WORDS = words("disk");
    private static final Pattern KERNEL_WORDS = words("out.of.memory|gone over (cgroup )?memory limit");
    private static final Pattern VIRTUAL_WORDS = words("ImageSize|image size|virtual (memory|size)");
    private static final Pattern STATED_LIMIT = words("memory limit of (\\d{1,9}) ?m");

    /** Null if the run was not stopped for this resource. */
    public static @Nullable Kill of(Run run, Resource resource, @Nullable Long request) {
        long code = run.numbers().orZero(Field.HOLD_CODE);
        long subcode = run.numbers().orZero(Field.HOLD_SUBCODE);
        String reason = run.reason();
        if (run.terminated() || (code == 0 && reason.isEmpty()) || testedImageSize(run)) {
            return null;
        }
        boolean coded = code == Hold.OUT_OF_RESOURCES
                || (code == Hold.STARTD_POLICY && (subcode == MEMORY_SUBCODE || subcode == DISK_SUBCODE));
        boolean ofMemory =
                subcode == MEMORY_SUBCODE || MEMORY_WORDS.matcher(reason).find();
        boolean ofDisk = subcode == DISK_SUBCODE
                || (!ofMemory && DISK_WORDS.matcher(reason).find());
        boolean enforced = coded || (code == 0 && KERNEL_WORDS.matcher(reason).find());
        boolean byPolicy = POLICY_CODES.contains(code) && (ofMemory || ofDisk) && (code != 0 || ofMemory);
        if (!(enforced || byPolicy) || ofDisk != (resource == Resource.DISK)) {
            return null;
        }
        Matcher stated = STATED_LIMIT.matcher(reason);
        Long limit =
                stated.find() ? Long.valueOf(stated.group(1)) : run.numbers().get(resource.slot);
        if (limit == null || !enforced) {
            limit = run.numbers().has(resource.request) ? run.numbers().get(resource.request) : request;
        }
        return new Kill(
                run,
                limit == null || limit <= 0 || Plausibility.objection(resource.usage, limit) != null ? null : limit,
                enforced);
    }

    /** Whether a policy held the run for its address space. */
    public static boolean testedImageSize(Run run) {
        return run.numbers().orZero(Field.HOLD_CODE) != Hold.OUT_OF_RESOURCES
                && !run.reason().isEmpty()
                && VIRTUAL_WORDS.matcher(run.reason()).find();
    }

    private static Pattern words(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
}
