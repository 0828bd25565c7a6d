package org.slotmeter.sizer;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.advice.sizing.PastJob;
import org.slotmeter.htcondor.ads.Hold;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.history.Evidence;
import org.slotmeter.htcondor.history.Job;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.htcondor.history.State;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sizes;

/**
 * What the sizer keeps of a job in the queue.
 *
 * @param candidate null if it is not to be sized, or no longer
 * @param sized null unless the sizer's request is in force
 * @param requestMib what it would ask for now
 * @param enteredAt when it came into its state, in seconds since 1970
 * @param hasStaleMarks whether its owner has replaced the sizer's request, and the rest of what the sizer wrote is left
 * @param awaitsRelease whether it is held, and its own ad will release it
 * @param stop null unless it is held for its size, and may yet be raised
 */
record QueuedJob(
        JobId id,
        @Nullable Candidate candidate,
        State state,
        long starts,
        long firstStartedAt,
        long enteredAt,
        long requestMib,
        long usedMib,
        long inputKib,
        Requests owners,
        @Nullable Sized sized,
        boolean outgrewLoweredRequest,
        boolean failedWhenLowered,
        boolean hasStaleMarks,
        boolean awaitsRelease,
        int requirementsHash,
        @Nullable Stop stop) {
    /** As ClassAd text. They are numbers or HTCondor's defaults, and null for anything else that an owner wrote. */
    record Requests(@Nullable String memory, @Nullable String disk) {}

    record Sized(List<Long> rungs, @Nullable Long diskKib, boolean lastRunWasLowered) {}

    record Stop(Resource resource, long limit) {}

    static QueuedJob of(Job job) {
        ClassAd ad = job.ad();
        long starts = Sizes.orZero(ad.number("NumShadowStarts"));
        List<Long> rungs = SizerMarks.ladder(ad);
        long ownersMib = Sizes.orZero(ad.number(SizerMarks.OWNERS_MEMORY));
        Sized sized = null;
        if (SizerMarks.isInForce(ad, Resource.MEMORY) && !rungs.isEmpty()) {
            Long disk = SizerMarks.isInForce(ad, Resource.DISK) ? SizedAd.firstDisk(ad) : null;
            boolean memoryWasLowered = starts > 0 && starts <= rungs.size() && rungs.get((int) starts - 1) < ownersMib;
            sized = new Sized(
                    rungs,
                    disk,
                    memoryWasLowered
                            || (starts == 1 && disk != null && disk < Sizes.orZero(ad.number(SizerMarks.OWNERS_DISK))));
        }
        Evidence evidence = starts == 0 ? null : Evidence.of(job);
        boolean stopped = evidence != null
                && !(evidence.memory().kills().isEmpty()
                        && evidence.disk().kills().isEmpty());
        boolean lowered = sized != null && rungs.get(0) < ownersMib;
        return new QueuedJob(
                JobId.of(ad),
                Candidate.of(job).orElse(null),
                job.state(),
                starts,
                Sizes.orZero(ad.number("JobStartDate")),
                Sizes.orZero(ad.number("EnteredCurrentStatus")),
                Sizes.orZero(ad.number("RequestMemory")),
                evidence == null ? 0 : Sizes.orZero(evidence.memory().least()),
                Sizes.orZero(ad.number("TransferInputSizeMB")) * 1024,
                new Requests(Candidate.plainRequest(ad, Resource.MEMORY), Candidate.plainRequest(ad, Resource.DISK)),
                sized,
                stopped && lowered,
                lowered && PastJob.everFailed(ad),
                job.state().waits() && sized == null && SizerMarks.wasReplaced(ad),
                job.state() == State.HELD && ad.isTrue("PeriodicRelease"),
                Objects.hash(ad.expression("Requirements"), ad.expression("RequestCpus")),
                job.state() == State.HELD && starts > 0 ? stop(ad) : null);
    }

    /** Only HTCondor's codes count: the words of a site's hold reason prove nothing. */
    private static @Nullable Stop stop(ClassAd ad) {
        long code = Sizes.orZero(ad.number("HoldReasonCode"));
        long subcode = Sizes.orZero(ad.number("HoldReasonSubCode"));
        boolean forSize = code == Hold.OUT_OF_RESOURCES
                || (code == Hold.STARTD_POLICY && (subcode == Ending.MEMORY_SUBCODE || subcode == Ending.DISK_SUBCODE));
        if (!forSize || requireNonNullElse(ad.text("HoldReason"), "").startsWith(SizerMarks.GAVE_UP)) {
            return null;
        }
        Resource resource = subcode == Ending.DISK_SUBCODE ? Resource.DISK : Resource.MEMORY;
        Long slot = ad.number(resource.attribute + "Provisioned");
        Long limit = slot == null ? ad.number("Request" + resource.attribute) : slot;
        return limit == null ? null : new Stop(resource, limit);
    }

    boolean neverStarted() {
        return state == State.IDLE && starts == 0;
    }
}
