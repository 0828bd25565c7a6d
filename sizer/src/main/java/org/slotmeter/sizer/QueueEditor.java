package org.slotmeter.sizer;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.advice.request.Decision;
import org.slotmeter.advice.request.Ladder;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.protocol.model.Sizes;

/** Brings the jobs that have not started to the size that is in force, and raises those that are held for their size. */
final class QueueEditor {
    private static final Logger LOG = LoggerFactory.getLogger(QueueEditor.class);

    /** Each edit makes the schedd look through its whole queue. The rest wait for the next pass. */
    private static final int MOST_EDITS = 20;

    private static final int MOST_JOBS_IN_AN_EDIT = 10_000;

    /** A job that has been held for longer has been given up, or is being kept. */
    private static final long FRESH_HOLD_SECONDS = 86_400;

    /** @param what for the log */
    private record Edit(String condition, Map<String, String> attributes, boolean releases, String what) {}

    private final SizerSettings settings;
    private final Workers workers;

    /** Raises that a job like this was found to have a slot for, and so may be made at submit. */
    private final Map<Candidate, Decision> provenRaises = new HashMap<>();

    /** What was last found to be possible, so that a job which cannot be raised is not looked into at each pass. */
    private final Map<JobId, Size> settled = new HashMap<>();

    /** When a held job was last found to match no slot. */
    private final Map<JobId, Long> unmatchedAt = new HashMap<>();

    private final StrandedJobs stranded;

    QueueEditor(SizerSettings settings, Workers workers) {
        this.settings = settings;
        this.workers = workers;
        stranded = new StrandedJobs(workers);
    }

    /** The transform cannot tell which slots a job matches, so it raises only as far as a job in the queue could go. */
    boolean isSafeAtSubmit(Candidate job, Decision decision) {
        return !job.defaultMemory()
                && (!job.defaultDisk() || decision.diskKib() == null)
                && (!raises(job, decision)
                        || settings.modeOf(job) != SizerMode.APPLY
                        || decision.equals(provenRaises.get(job)));
    }

    void edit(List<QueuedJob> queue, Map<Candidate, Size> sizes, long now) {
        provenRaises.keySet().retainAll(sizes.keySet());
        settled.keySet().retainAll(queue.stream().map(QueuedJob::id).collect(Collectors.toSet()));
        Map<Edit, List<JobId>> edits = new LinkedHashMap<>();
        unmatchedAt.values().removeIf(at -> now - at >= Workers.KEPT_SECONDS);
        Set<QueuedJob> withNoSlot = new HashSet<>(stranded.in(queue, now));
        List<QueuedJob> toRaise = new ArrayList<>();
        for (QueuedJob job : queue) {
            Candidate candidate = job.candidate();
            boolean applies = candidate != null && settings.modeOf(candidate) == SizerMode.APPLY;
            Size size = applies ? sizes.get(candidate) : null;
            Edit edit = null;
            if (job.hasStaleMarks()) {
                edit = putBack(
                        job,
                        Schedd.NOT_RUNNING + " && RequestMemory == " + job.requestMib(),
                        "Left to the request that its owner has since set");
            } else if (withNoSlot.contains(job)) {
                edit = putBack(job, Schedd.IDLE, "Put back to the owner's request, having no slot at its new size");
                if (size != null) {
                    settled.put(job.id(), size);
                    provenRaises.remove(candidate);
                }
            } else if (applies && needsRaising(job, now) && !unmatchedAt.containsKey(job.id())) {
                toRaise.add(job);
            } else if (job.neverStarted() && size != null && !size.equals(settled.get(job.id()))) {
                if (raises(requireNonNull(candidate), size.decision())) {
                    toRaise.add(job);
                } else {
                    edit = resize(job, size.decision(), size.since());
                }
            } else if (job.neverStarted() && size == null && (applies || candidate == null)) {
                edit = putBack(job);
            }
            if (edit != null) {
                edits.computeIfAbsent(edit, absent -> new ArrayList<>()).add(job.id());
            }
        }
        toRaise.sort(Comparator.comparing(QueuedJob::neverStarted));
        WholeAds.ofSome(toRaise, (job, ad) -> {
            Edit edit = raise(job, ad, sizes.get(job.candidate()), now);
            if (edit != null) {
                edits.computeIfAbsent(edit, absent -> new ArrayList<>()).add(job.id());
            }
        });
        edits.entrySet().stream()
                .sorted(Comparator.comparingInt(edit -> edit.getKey().releases()
                        ? Integer.MIN_VALUE
                        : -edit.getValue().size()))
                .limit(MOST_EDITS)
                .forEach(edit -> make(
                        edit.getKey(),
                        edit.getValue().stream().limit(MOST_JOBS_IN_AN_EDIT).toList()));
    }

    private static boolean needsRaising(QueuedJob job, long now) {
        return job.stop() != null
                && now - job.enteredAt() < FRESH_HOLD_SECONDS
                && (job.sized() == null || !job.sized().lastRunWasLowered())
                && (job.stop().resource() == Resource.MEMORY || job.owners().disk() != null);
    }

    private static boolean raises(Candidate job, Decision decision) {
        return decision.ladder().request() > job.memoryMib()
                || Sizes.orZero(decision.diskKib()) > Sizes.orZero(job.diskKib());
    }

    private @Nullable Edit raise(QueuedJob job, @Nullable ClassAd ad, @Nullable Size size, long now) {
        if (job.stop() == null) {
            return ad == null ? null : raiseIdle(job, ad, requireNonNull(size), now);
        }
        Edit edit = ad == null ? null : raiseHeld(job, job.stop(), ad, size, now);
        if (edit == null) {
            unmatchedAt.put(job.id(), now);
        }
        return edit;
    }

    private @Nullable Edit raiseIdle(QueuedJob job, ClassAd ad, Size size, long now) {
        Candidate candidate = requireNonNull(job.candidate());
        Decision wanted = size.decision();
        Ladder ladder = wanted.ladder();
        if (ladder.request() > candidate.memoryMib()) {
            long most = workers.mostFor(ad, Resource.MEMORY, ladder.request(), now);
            boolean hasEnough = job.sized() == null && job.requestMib() >= most;
            ladder = new Ladder(hasEnough ? candidate.memoryMib() : Math.max(candidate.memoryMib(), most), List.of());
        }
        Long disk = wanted.diskKib();
        if (disk != null && disk > Sizes.orZero(candidate.diskKib())) {
            long most = workers.mostFor(Workers.with(ad, Resource.MEMORY, ladder.top()), Resource.DISK, disk, now);
            disk = most > Sizes.orZero(candidate.diskKib()) ? Long.valueOf(most) : null;
        }
        Decision possible = new Decision(ladder, disk, wanted.runs());
        provenRaises.put(candidate, possible);
        Edit edit = ladder.request() == candidate.memoryMib() && disk == null
                ? putBack(job)
                : resize(job, possible, size.since());
        if (edit == null) {
            settled.put(job.id(), size);
        }
        return edit;
    }

    /** Null while it matches no slot at all, since its workers may be away. */
    private @Nullable Edit raiseHeld(QueuedJob job, QueuedJob.Stop stop, ClassAd ad, @Nullable Size size, long now) {
        Candidate candidate = requireNonNull(job.candidate());
        Resource resource = stop.resource();
        boolean memory = resource == Resource.MEMORY;
        long asked = memory ? candidate.memoryMib() : Sizes.orZero(candidate.diskKib());
        long usual = size == null
                ? 0
                : memory
                        ? size.decision().ladder().request()
                        : Sizes.orZero(size.decision().diskKib());
        long wanted = Math.max(usual, settings.limits().afterKill(resource, stop.limit(), asked));
        long next = workers.mostFor(ad, resource, wanted, now);
        if (next == 0) {
            return null;
        }
        if (next <= stop.limit()) {
            String reason = SizerMarks.GAVE_UP + "the job outgrew " + resource.show(stop.limit()) + " of "
                    + resource.noun() + ", having asked for " + resource.show(asked) + ". That is "
                    + (wanted > stop.limit()
                            ? "the largest slot that it can match"
                            : "the most that this pool raises it to")
                    + ". A job that outgrows every size probably has a leak. If it really needs more, resubmit it with a larger request_"
                    + resource.noun() + ".";
            return new Edit(
                    Schedd.HELD,
                    Map.of("HoldReason", "\"" + reason + "\""),
                    false,
                    whose(candidate) + "left held, having outgrown " + resource.show(stop.limit()));
        }
        // The rung before the last tells whoever reads the ad which limit stopped the job.
        List<Long> rungs = memory ? List.of(Math.max(asked, stop.limit()), next) : List.of(job.requestMib());
        Map<String, String> attributes = new SizedAd(
                        requireNonNull(job.owners().memory()), "", Transform.joined(rungs), "0", "")
                .memory(candidate.defaultMemory());
        if (!memory) {
            attributes.putAll(SizedAd.disk(requireNonNull(job.owners().disk()), Long.toString(next)));
        }
        attributes.put(
                SizerMarks.NOTE,
                SizedAd.note("slotmeter raised request_" + resource.noun() + " to " + resource.show(next) + " ("
                        + resource.show(asked) + " was asked for), because its last run was stopped at "
                        + resource.show(stop.limit()) + "."));
        return new Edit(
                Schedd.HELD,
                attributes,
                true,
                whose(candidate) + "raised to " + resource.show(next) + " of " + resource.noun() + " and released");
    }

    /** Null if the job has that size already. */
    private static @Nullable Edit resize(QueuedJob job, Decision decision, long since) {
        Candidate candidate = requireNonNull(job.candidate());
        // As in the transform, a job whose input alone comes near the new request is not like those that were learnt
        // from.
        Long disk =
                decision.diskKib() == null || decision.diskKib() < job.inputKib() * 5 / 4 ? null : decision.diskKib();
        QueuedJob.Sized now = job.sized();
        if (now == null
                ? disk == null && decision.ladder().request() == candidate.memoryMib()
                : now.rungs().get(0) == decision.ladder().request() && Objects.equals(now.diskKib(), disk)) {
            return null;
        }
        String first = Long.toString(decision.ladder().request());
        SizedAd ad = new SizedAd(
                Long.toString(candidate.memoryMib()),
                first,
                Transform.joined(decision.rungs()),
                Long.toString(since),
                Long.toString(decision.runs()));
        Map<String, String> attributes = ad.memory(candidate.defaultMemory());
        attributes.put(SizerMarks.OWNERS_MEMORY, requireNonNull(job.owners().memory()));
        if (disk != null) {
            attributes.putAll(SizedAd.disk(requireNonNull(job.owners().disk()), disk.toString()));
        } else if (now != null && now.diskKib() != null && job.owners().disk() != null) {
            attributes.putAll(SizedAd.undoDisk(job.owners().disk()));
        }
        attributes.put(
                SizerMarks.NOTE,
                ad.note(
                        true,
                        disk == null
                                ? null
                                : SizedAd.diskChange(String.valueOf(candidate.diskKib()), disk.toString())));
        return new Edit(
                Schedd.NEVER_STARTED + " && RequestMemory == " + job.requestMib(),
                attributes,
                false,
                whose(candidate) + "set to " + first + " MiB of memory"
                        + (disk == null ? "" : " and " + disk + " KiB of disk"));
    }

    private static @Nullable Edit putBack(QueuedJob job) {
        return putBack(job, Schedd.NEVER_STARTED, "Put back to the owner's request");
    }

    private static @Nullable Edit putBack(QueuedJob job, String condition, String what) {
        Map<String, String> attributes = Undo.attributesFor(job);
        return attributes.isEmpty() ? null : new Edit(condition, attributes, false, what);
    }

    private static String whose(Candidate job) {
        return job.kind().owner() + "'s '" + job.kind().name() + "' (" + job.memoryMib() + " MiB asked for) ";
    }

    private static void make(Edit edit, List<JobId> jobs) {
        Schedd.edit(jobs, edit.condition(), edit.attributes());
        if (edit.releases()) {
            Schedd.release(jobs);
        }
        LOG.info("{}: {}{}", edit.what(), jobs.get(0), jobs.size() == 1 ? "" : " and " + (jobs.size() - 1) + " more");
    }
}
