package org.slotmeter.htcondor.history;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.accounting.Rounding;
import org.slotmeter.htcondor.ads.Hold;
import org.slotmeter.htcondor.ads.Stop;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.protocol.model.Sizes;

/** The questions to ask of a run that a policy stopped. */
final class PolicyInquiry {
    /** A job that used less than this share of what it was given was not stopped for using too much. */
    private static final double NEAR = 0.9;

    private static final Pattern NOT_OURS = Blame.words(
            "gpus?\\W?memory|gpu mem|vram|disk quota|request(ed)?[_ ]?(memory|disk)( request)? (is )?(exceeds|too|above|greater|larger)");
    private static final Pattern IMAGE_WORDS = Blame.words("ImageSize|image size|virtual (memory|size)|vsize");
    private static final Pattern TOO_MUCH = Blame.words(
            "exce|\\bover|above|more .{0,40}than|too (much|big|large|high)|beyond|limit|out.of|OOM|greater|larger|>|violat|due to|because of");
    private static final Pattern TOO_LITTLE = Blame.words(
            "\\bunder|too (little|low)|below|less than|wast|efficien|unused|over.?(request|provision|estimat)|request\\w* .{0,30}more .{0,20}than|\\bonly\\b|\\blow\\b");
    private static final List<String> MEMORY_NAMES = List.of(
            "memoryusage",
            "residentsetsize",
            "residentsetsize_raw",
            "proportionalsetsizekb",
            "proportionalsetsizekb_raw");
    private static final List<String> DISK_NAMES = List.of("diskusage", "diskusage_raw");
    private static final List<String> IMAGE_NAMES = List.of("imagesize", "imagesize_raw");

    private final Run run;
    private final Stop stop;
    private final Function<Resource, @Nullable Long> requests;
    private final ClassAd figures;
    private final @Nullable Expression policy;
    private final String words;

    PolicyInquiry(Run run, Stop stop, ClassAd job, Function<Resource, @Nullable Long> requests) {
        this.run = run;
        this.stop = stop;
        this.requests = requests;
        figures = asThePolicySawIt(job);
        words = NOT_OURS.matcher(stop.reason()).replaceAll("");
        Expression quoted = stop.policy();
        // With a reason of the owner's own, the ad still has the expression.
        Expression own =
                stop.code() == Stop.JOB_POLICY && !job.has("OnExitHold") ? job.expression("PeriodicHold") : null;
        policy = quoted != null || own instanceof Expression.Literal ? quoted : own;
    }

    Blame blame() {
        Kill memory =
                kill(Resource.MEMORY, MEMORY_NAMES, IMAGE_WORDS.matcher(words).find() ? null : Blame.MEMORY_WORDS);
        Kill disk = kill(Resource.DISK, DISK_NAMES, Blame.DISK_WORDS);
        Kill image = memory != null
                ? null
                : policy != null
                        ? byClauses(policy, Resource.MEMORY, IMAGE_NAMES)
                        : IMAGE_WORDS.matcher(words).find() ? byImageWords() : null;
        Long resident = run.numbers().get(Field.MEMORY_MIB);
        long imageMib = AdFigure.mib(run.numbers().orZero(Field.IMAGE_KIB));
        boolean inflated = image != null && (resident == null || imageMib > resident + resident / 10);
        memory = image != null && !inflated ? image : memory;
        // One figure that proves the stop leaves nothing for a suggestion about the other to explain.
        if (memory != null && disk != null && !(memory.proven() && disk.proven())) {
            return disk.proven() ? new Blame(null, disk, false, false) : new Blame(memory, null, false, false);
        }
        return new Blame(
                memory,
                disk,
                inflated && (disk == null || (image != null && image.proven())),
                memory == null && disk == null && wasted());
    }

    private @Nullable Kill kill(Resource resource, List<String> names, @Nullable Pattern subject) {
        if (policy != null) {
            return byClauses(policy, resource, names);
        }
        if (subject == null || !subject.matcher(words).find()) {
            return null;
        }
        Long given = given(resource);
        Long used = run.numbers().get(resource.usage);
        Long shown = figures.number(resource.attribute + "Usage");
        boolean tooMuch = TOO_MUCH.matcher(words).find();
        if (given == null || used == null || shown == null || used == 0) {
            return tooMuch && !TOO_LITTLE.matcher(words).find() ? new Kill(run, stop, given, Kill.Basis.WORDS) : null;
        }
        if (Math.max(used, shown) > given) {
            return new Kill(run, stop, given, used > given ? Kill.Basis.POLICY : Kill.Basis.WORDS);
        }
        return tooMuch && used >= given * NEAR ? new Kill(run, stop, given, Kill.Basis.WORDS) : null;
    }

    private @Nullable Kill byImageWords() {
        Long given = given(Resource.MEMORY);
        Long image = figures.number("ImageSize");
        boolean contradicted = given != null && image != null && AdFigure.mib(image) < given * NEAR;
        return contradicted ? null : new Kill(run, stop, given, Kill.Basis.WORDS);
    }

    private @Nullable Kill byClauses(Expression expression, Resource resource, List<String> names) {
        PolicyClauses.Verdict verdict = PolicyClauses.judge(expression, figures, names, limitNames(resource));
        boolean proven = verdict.needed() || verdict.excess() == PolicyClauses.Excess.MET;
        if (!proven && verdict.excess() != PolicyClauses.Excess.POSSIBLE) {
            return null;
        }
        if (proven && !verdict.byRequest()) {
            return new Kill(run, stop, null, Kill.Basis.FIXED_BOUND);
        }
        return new Kill(run, stop, given(resource), proven ? Kill.Basis.POLICY : Kill.Basis.WORDS);
    }

    private boolean wasted() {
        if (policy != null) {
            return PolicyClauses.judge(policy, figures, MEMORY_NAMES, limitNames(Resource.MEMORY))
                    .wasteMet();
        }
        long used = run.numbers().orZero(Field.MEMORY_MIB);
        return used > 0
                && used < Sizes.orZero(given(Resource.MEMORY)) / 2
                && Blame.MEMORY_WORDS.matcher(words).find()
                && TOO_LITTLE.matcher(words).find();
    }

    /** An ad's request may have been raised since, and a static slot may be larger than the request. */
    private @Nullable Long given(Resource resource) {
        Long request = Blame.plausible(resource, Blame.request(run, resource, requests));
        Long slot = Blame.plausible(resource, run.numbers().get(resource.slot));
        return request == null ? slot : slot == null ? request : Long.valueOf(Math.min(request, slot));
    }

    private static List<String> limitNames(Resource resource) {
        return List.of("request" + resource.noun(), resource.noun(), resource.noun() + "provisioned");
    }

    /** The schedd's policies see figures that it has rounded up, and the startd's do not. */
    private ClassAd asThePolicySawIt(ClassAd job) {
        ClassAd.Builder ad = new ClassAd.Builder().putAll(job).put("JobStatus", Expression.of(2));
        Map.of("ResidentSetSize", Field.RESIDENT_KIB, "ImageSize", Field.IMAGE_KIB, "DiskUsage", Field.DISK_KIB)
                .forEach((name, field) -> {
                    long raw = run.numbers().orZero(field);
                    if (raw > 0) {
                        ad.put(name + "_RAW", Expression.of(raw));
                        ad.put(name, Expression.of(stop.code() == Hold.STARTD_POLICY ? raw : Rounding.roundUp(raw)));
                    }
                });
        long resident = run.numbers().orZero(Field.RESIDENT_KIB);
        long used = Math.max(
                run.numbers().orZero(Field.MEMORY_MIB),
                stop.code() == Hold.STARTD_POLICY ? 0 : AdFigure.mib(Rounding.roundUp(resident)));
        if (used > 0) {
            ad.put("MemoryUsage", Expression.of(used));
        }
        for (Resource resource : Resource.values()) {
            Long given = given(resource);
            if (given != null) {
                limitNames(resource).forEach(name -> ad.put(name, Expression.of(given)));
            }
        }
        return ad.build();
    }
}
