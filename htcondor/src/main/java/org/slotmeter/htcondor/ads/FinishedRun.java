package org.slotmeter.htcondor.ads;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.Sizes;

/**
 * One run in the startd's history.
 *
 * @param ofItsOwnAccord whether its ticket of execution, which not every version writes, says that it ended by itself
 * @param eviction null unless the history says so, as it can from 24.3
 * @param checkpointExitCode the status with which it asks to be checkpointed and started again
 */
public record FinishedRun(
        JobAd job,
        @Nullable String slot,
        Instant at,
        boolean ofItsOwnAccord,
        @Nullable Eviction eviction,
        @Nullable Integer checkpointExitCode,
        @Nullable Integer exitCode,
        @Nullable Integer signal,
        ReportedUsage usage,
        ReportedWork work) {

    public static FinishedRun of(ClassAd ad) {
        boolean signalled = ad.isTrue("ExitBySignal");
        // ToE, the "ticket of execution", is a nested ad that says who ended the job.
        boolean ownAccord = "OF_ITS_OWN_ACCORD".equals(ad.nested("ToE").text("How"));
        Long vacateCode = ad.number("VacateReasonCode");
        long seconds = Math.min(Integer.MAX_VALUE * 100L, Math.max(0, Sizes.orZero(ad.number("CompletionDate"))));
        return new FinishedRun(
                JobAd.of(ad),
                Names.before('@', ad.text("RemoteHost")),
                Instant.ofEpochSecond(seconds),
                ownAccord,
                vacateCode == null ? null : Eviction.of(vacateCode, ad.text("VacateReason")),
                ad.isTrue("WantFTOnCheckpoint") ? small(ad.number("SuccessCheckpointExitCode")) : null,
                signalled ? null : small(ad.number("ExitCode")),
                signalled ? small(ad.number("ExitSignal")) : null,
                ReportedUsage.of(ad),
                ReportedWork.of(ad));
    }

    /** Whether this can be the given run: the same job on the same slot, and not ended before that began. */
    public boolean isOf(Identity run) {
        return Objects.equals(job.globalId(), run.globalId())
                && (slot == null || run.slot() == null || slot.equals(run.slot()))
                && at.getEpochSecond() >= run.startedAt().getEpochSecond();
    }

    private static @Nullable Integer small(@Nullable Long number) {
        return number == null ? null : number.intValue();
    }
}
