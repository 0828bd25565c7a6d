package org.slotmeter.htcondor.history;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.files.Event;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.htcondor.files.Numbers;
import org.slotmeter.protocol.model.Sizes;

/** The runs that a job's ad tells of: its latest, and before that those that were held or retried. */
final class AdRuns {
    private static final int FIRST_VACATE_CODE = 1000;

    private AdRuns() {}

    static List<Run> of(ClassAd ad, State state) {
        boolean ran = state == State.COMPLETED
                || state == State.RUNNING
                || ad.number("MemoryUsage") != null
                || ad.has("ResidentSetSize")
                || Sizes.orZero(ad.number("NumJobStarts")) > 0
                || (!ad.has("NumJobStarts") && mayHaveRun(ad, state));
        if (!ran) {
            return List.of();
        }
        boolean heldBefore = ad.has("LastHoldReasonCode") && state != State.HELD;
        // With one start, the run that was held is the latest.
        boolean lastRunWasHeld = heldBefore
                && state != State.COMPLETED
                && state != State.RUNNING
                && Sizes.orZero(ad.number("NumJobStarts")) <= 1;
        Retries retries = new Retries(ad);
        boolean awaitsRetry = retries.awaitsRetry();
        Run latest = awaitsRetry
                ? withCodes(new Run(Event.Kind.INTERRUPTED, seconds(ad), ad.text("VacateReason")), ad, "Vacate")
                : state == State.HELD || (state == State.REMOVED && ad.has("HoldReasonCode"))
                        ? held(ad, "Hold")
                        : lastRunWasHeld ? held(ad, "LastHold") : unheld(ad, state);
        addFigures(ad, state, latest.numbers());
        for (Resource resource : Resource.values()) {
            // A request that follows usage, or that a retry has raised, has changed since the run began.
            if (awaitsRetry) {
                latest.numbers().set(resource.request, retries.previousRequest(resource));
            } else if (!Usage.followsUsage(ad, resource)) {
                latest.numbers().set(resource.request, ad.number("Request" + resource.attribute));
            }
        }
        List<Run> runs = new ArrayList<>(retries.earlierRuns());
        if (heldBefore && !lastRunWasHeld) {
            runs.add(earlierHold(ad));
        }
        runs.add(latest);
        return runs;
    }

    /** For part of an ad, which does not count its starts. */
    private static boolean mayHaveRun(ClassAd ad, State state) {
        return state == State.HELD
                || ad.has("RemoveReason")
                || (state == State.UNKNOWN && (ad.has("DiskUsage") || ad.has("ImageSize")));
    }

    private static Run unheld(ClassAd ad, State state) {
        if (state == State.REMOVED && ad.has("RemoveReason")) {
            return new Run(Event.Kind.REMOVED, seconds(ad), ad.text("RemoveReason"));
        }
        if (state == State.IDLE && Sizes.orZero(ad.number("VacateReasonCode")) >= FIRST_VACATE_CODE) {
            return withCodes(new Run(Event.Kind.INTERRUPTED, seconds(ad), ad.text("VacateReason")), ad, "Vacate");
        }
        return new Run(state == State.COMPLETED ? Event.Kind.TERMINATED : null, seconds(ad), null);
    }

    private static Run earlierHold(ClassAd ad) {
        Run run = withCodes(new Run(Event.Kind.HELD, null, ad.text("LastHoldReason")), ad, "LastHold");
        if (SizerMarks.isInForce(ad, Resource.MEMORY)) {
            run.numbers().set(Field.REQUEST_MEMORY_MIB, new Retries(ad).previousRequest(Resource.MEMORY));
        }
        return run;
    }

    private static Run held(ClassAd ad, String prefix) {
        return withCodes(new Run(Event.Kind.HELD, seconds(ad), ad.text(prefix + "Reason")), ad, prefix);
    }

    private static Run withCodes(Run run, ClassAd ad, String prefix) {
        run.numbers().set(Field.HOLD_CODE, ad.number(prefix + "ReasonCode"));
        run.numbers().set(Field.HOLD_SUBCODE, ad.number(prefix + "ReasonSubCode"));
        return run;
    }

    private static @Nullable Long seconds(ClassAd ad) {
        Long seconds = ad.number(ad.has("LastRemoteWallClockTime") ? "LastRemoteWallClockTime" : "RemoteWallClockTime");
        return seconds == null || seconds <= 0 || seconds > Integer.MAX_VALUE ? null : seconds;
    }

    private static void addFigures(ClassAd ad, State state, Numbers numbers) {
        for (Resource resource : Resource.values()) {
            AdFigure usage = AdFigure.of(ad, resource);
            numbers.set(resource.usage, usage == null ? null : usage.most());
            numbers.set(resource.slot, ad.number(resource.attribute + "Provisioned"));
        }
        numbers.set(Field.RESIDENT_KIB, unrounded(ad, "ResidentSetSize"));
        numbers.set(Field.PROPORTIONAL_KIB, unrounded(ad, "ProportionalSetSizeKb"));
        numbers.set(Field.IMAGE_KIB, unrounded(ad, "ImageSize"));
        numbers.set(Field.CPU_SECONDS, Sizes.sum(ad.number("RemoteUserCpu"), ad.number("RemoteSysCpu")));
        numbers.set(Field.RECEIVED_BYTES, ad.number("BytesRecvd"));
        if (state == State.COMPLETED) {
            boolean signalled = ad.isTrue("ExitBySignal") || (!ad.has("ExitBySignal") && ad.has("ExitSignal"));
            numbers.set(signalled ? Field.SIGNAL : Field.EXIT_CODE, ad.number(signalled ? "ExitSignal" : "ExitCode"));
        }
    }

    private static @Nullable Long unrounded(ClassAd ad, String attribute) {
        AdFigure figure = AdFigure.of(ad, attribute);
        return figure == null ? null : figure.most();
    }
}
