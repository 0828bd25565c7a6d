package org.slotmeter.advice.explain;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.request.Outcome;
import org.slotmeter.advice.request.Pool;
import org.slotmeter.advice.request.RequestPolicy;
import org.slotmeter.htcondor.classad.Value;
import org.slotmeter.htcondor.history.Evidence;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.htcondor.history.Slots;
import org.slotmeter.htcondor.history.Usage;
import org.slotmeter.protocol.model.Sizes;

/** Says which clause of a waiting job's requirements no slot meets, and by how much. */
final class SlotMatcher {
    private static final int MAX_REMEMBERED = 2_000;

    /** Which slots meet a clause, and whether any gave a plain no rather than {@code undefined}. */
    private record Answers(BitSet met, boolean refused) {}

    private final Slots slots;

    /** The jobs of a cluster ask the same, and a pool has thousands of slots. */
    private final Map<String, Answers> answers = new HashMap<>();

    private final Map<String, Slots.@Nullable Kind> nearest = new HashMap<>();

    SlotMatcher(Slots slots) {
        this.slots = slots;
    }

    List<Finding> findings(Evidence evidence) {
        if (slots.kinds().isEmpty() || !evidence.job().state().waits()) {
            return List.of();
        }
        if (answers.size() > MAX_REMEMBERED || nearest.size() > MAX_REMEMBERED) {
            answers.clear();
            nearest.clear();
        }
        List<Clause> clauses = clauses(evidence);
        BitSet all = new BitSet();
        all.set(0, slots.kinds().size());
        List<Finding> findings = new ArrayList<>();
        for (Clause clause : clauses) {
            if (answers(clause).met().isEmpty()) {
                findings.add(finding(
                        evidence,
                        clause,
                        all,
                        slots.count() == 1
                                ? "The one slot given does not meet "
                                : "None of the " + slots.count() + " slots meets "));
            }
        }
        if (!findings.isEmpty()) {
            return findings;
        }
        // Each clause is met somewhere. Sizes come last, to be judged among the slots that are otherwise right.
        clauses.sort(Comparator.comparing(Clause::isAboutSize));
        for (Clause clause : clauses) {
            if (!all.intersects(answers(clause).met())) {
                return List.of(finding(evidence, clause, all, "No slot that meets the other clauses also meets "));
            }
            all.and(answers(clause).met());
        }
        return List.of();
    }

    private static List<Clause> clauses(Evidence evidence) {
        List<Clause> clauses = Clause.allOf(evidence.job().ad());
        for (Resource resource : Resource.values()) {
            Long request = evidence.of(resource).request();
            if (request != null && !evidence.job().ad().has("Requirements")) {
                clauses.add(Clause.fits(resource, request));
            }
        }
        return clauses;
    }

    private Answers answers(Clause clause) {
        return answers.computeIfAbsent(clause.key(), key -> {
            BitSet met = new BitSet();
            boolean refused = false;
            for (int i = 0; i < slots.kinds().size(); i++) {
                Value answer = clause.in(slots.kinds().get(i).ad());
                met.set(i, answer.isTrue());
                refused |= answer instanceof Value.Bool;
            }
            return new Answers(met, refused);
        });
    }

    private Finding finding(Evidence evidence, Clause clause, BitSet among, String opening) {
        Slots.Kind closest = nearest.computeIfAbsent(clause.key() + among.hashCode(), key -> closest(clause, among));
        Clause.Amounts amounts = closest == null ? null : clause.amounts(closest.ad());
        String text = opening + clause.text() + ".";
        if (closest == null || amounts == null) {
            boolean refused = answers(clause).refused();
            return Finding.of(
                    RequestCause.UNMET_REQUIREMENT,
                    refused,
                    text + (refused ? "" : " It has no value in any of them: they lack an attribute that it uses."),
                    "# Submit file: change or drop that clause. To see what the pool has:\ncondor_q -better-analyze "
                            + evidence.job().id());
        }
        Resource resource = clause.resource();
        boolean tooSmall = clause.isAboutSize() && amounts.has() <= amounts.wanted();
        text += " The job needs " + show(resource, amounts.wanted()) + "; the " + (tooSmall ? "largest, " : "nearest, ")
                + closest.name() + ", has " + show(resource, amounts.has()) + ", which is "
                + show(resource, amounts.gap())
                + (tooSmall ? " short." : " off.");
        if (resource == null || !tooSmall) {
            return Finding.proven(
                    tooSmall ? RequestCause.SLOT_TOO_SMALL : RequestCause.UNMET_REQUIREMENT,
                    text,
                    "# Submit file: ask for no more than " + show(null, amounts.has())
                            + " there, or find another machine");
        }
        return tooSmall(evidence, resource, closest, (long) amounts.has(), text);
    }

    private static Finding tooSmall(Evidence evidence, Resource resource, Slots.Kind slot, long has, String opening) {
        Usage usage = evidence.of(resource);
        long used = Math.max(Sizes.orZero(usage.least()), Sizes.orZero(usage.limitReached()));
        boolean cutShort = slot.dynamic() && resource == Resource.DISK && slot.cutDiskShort();
        String text = opening;
        if (slot.dynamic()) {
            text += " That is a dynamic slot, cut for one job; its parent is not among these ads.";
            if (cutShort) {
                text += " From 8.4.3 until 8.4.6 and 8.5.4, the startd cut disk as a share with three digits, which"
                        + " could leave a slot too small for its own job.";
            }
        }
        if (used > has) {
            return Finding.proven(
                    RequestCause.SLOT_TOO_SMALL,
                    text + " The job really reached at least " + resource.show(used)
                            + ", so a lower request alone will not make it fit.",
                    "# Either make the job small enough for that slot, or find a machine with "
                            + resource.show(resource.slotFor((double) Math.max(used, Sizes.orZero(usage.most()))))
                            + ".\n# Worker configuration: a machine that is split into equal slots can offer all it has\n"
                            + "use FEATURE : PartitionableSlot");
        }
        Pool only = new Pool(has, has, null);
        boolean needIsKnown =
                evidence.hiddenContainer() == null && usage.kills().isEmpty();
        Long advised = usage.most() != null && needIsKnown
                ? new RequestPolicy(only).request(resource, Outcome.reaching(usage.most(), false, false))
                : null;
        long request = requireNonNullElse(advised, only.fit(resource, (double) has, used));
        return Finding.proven(
                RequestCause.SLOT_TOO_SMALL,
                text + (used > 0 ? " Its recorded peak, " + resource.show(used) + ", would fit." : ""),
                (cutShort ? "# Have the worker upgraded to HTCondor 8.4.6 or later.\n" : "")
                        + "# For the job in the queue, if it can do with that much\ncondor_qedit "
                        + evidence.job().id() + " Request" + resource.attribute + " " + request);
    }

    private Slots.@Nullable Kind closest(Clause clause, BitSet among) {
        Slots.Kind closest = null;
        double least = Double.POSITIVE_INFINITY;
        for (int i = among.nextSetBit(0); i >= 0; i = among.nextSetBit(i + 1)) {
            Clause.Amounts amounts = clause.amounts(slots.kinds().get(i).ad());
            if (amounts != null && amounts.gap() < least) {
                least = amounts.gap();
                closest = slots.kinds().get(i);
            }
        }
        return closest;
    }

    private static String show(@Nullable Resource resource, double amount) {
        if (resource != null) {
            return resource.show((long) Math.ceil(amount));
        }
        return amount == Math.rint(amount) ? Long.toString((long) amount) : Double.toString(amount);
    }
}
