package org.slotmeter.htcondor.advice;

import java.util.List;
import java.util.stream.Collectors;
import org.slotmeter.htcondor.accounting.Version;

/** Advice as lines of a submit file. They hold numbers only, never a name that a job's owner chose. */
public final class SubmitLines {
    private static final Version HAS_RETRY_COMMAND = new Version(25, 2, 0);

    /** Versions that do not count holds by reason count every start after the first hold. */
    private static final String HOLD_COUNT = "MY.MemoryHolds = ifThenElse(isUndefined(NumHoldsByReason),"
            + " ifThenElse(isUndefined(LastHoldReasonCode), 0, NumJobStarts),"
            + " (NumHoldsByReason.JobOutOfResources ?: 0) + (NumHoldsByReason.StartdHeldJob ?: 0))";

    private static final String HELD_FOR_MEMORY =
            "(HoldReasonCode =?= 34 && HoldReasonSubCode =!= 104 || HoldReasonCode =?= 21 && HoldReasonSubCode =?= 102)";

    private SubmitLines() {}

    public static boolean hasRetryCommand(Version version) {
        return version.compareTo(HAS_RETRY_COMMAND) >= 0;
    }

    /** For HTCondor 25.2 and later. */
    public static List<String> current(Ladder ladder) {
        String request = "request_memory = " + ladder.request();
        return ladder.retries().isEmpty()
                ? List.of(request)
                : List.of(
                        request,
                        ladder.retries().stream()
                                .map(String::valueOf)
                                .collect(Collectors.joining(", ", "retry_request_memory = ", "")));
    }

    /**
     * For earlier versions. The request follows the count of holds and not the job's usage, which is rounded, includes
     * cache and never falls. After the last rung the job stays held.
     */
    public static List<String> older(Ladder ladder) {
        List<Long> retries = ladder.retries();
        if (retries.isEmpty()) {
            return current(ladder);
        }
        String request = Long.toString(ladder.top());
        for (int holds = retries.size() - 1; holds >= 0; holds--) {
            long rung = holds == 0 ? ladder.request() : retries.get(holds - 1);
            request = "ifThenElse(MemoryHolds <= " + holds + ", " + rung + ", " + request + ")";
        }
        return List.of(
                HOLD_COUNT,
                "request_memory = " + request,
                "periodic_release = MemoryHolds <= " + retries.size() + " && " + HELD_FOR_MEMORY);
    }

    /** With its unit, since a bare number is KiB here and MiB for memory. */
    public static String disk(long kib) {
        return "request_disk = " + (kib % 1024 == 0 ? kib / 1024 + "M" : kib + "K");
    }
}
