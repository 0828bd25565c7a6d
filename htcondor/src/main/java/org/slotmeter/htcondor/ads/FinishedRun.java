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
 * @param ofItsOwnAccord false when HTCondor stopped the job
 */
public record FinishedRun(
        JobAd job,
        @Nullable String slot,
        Instant at,
        boolean ofItsOwnAccord,
        @Nullable Integer exitCode,
        @Nullable Integer signal,
        ReportedUsage usage) {

    public static FinishedRun of(ClassAd ad) {
        boolean signalled = ad.isTrue("ExitBySignal");
        // ToE, the "ticket of execution", is a nested ad that says who ended the job.
        boolean ownAccord = "OF_ITS_OWN_ACCORD".equals(ad.nested("ToE").text("How"));
        long seconds = Math.min(Integer.MAX_VALUE * 100L, Math.max(0, Sizes.orZero(ad.number("CompletionDate"))));
        return new FinishedRun(
                JobAd.of(ad),
                Names.before('@', ad.text("RemoteHost")),
                Instant.ofEpochSecond(seconds),
                ownAccord,
                signalled ? null : small(ad.number("ExitCode")),
                signalled ? small(ad.number("ExitSignal")) : null,
                ReportedUsage.of(ad));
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
