package org.slotmeter.sizer;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.SyntaxException;
import org.slotmeter.htcondor.classad.Value;

/** Finds a policy of the schedd that would remove a job which outgrew a lowered request, rather than let it retry. */
final class SitePolicy {
    private static final String JOB = """
            JobUniverse = 5; RequestMemory = 128; MemoryProvisioned = 128; MemoryUsage = 2048; ResidentSetSize = 2097152;
            ResidentSetSize_RAW = 2097152; RequestDisk = 1048576; DiskUsage = 4194304; DiskUsage_RAW = 4194304; NumJobStarts = 2;
            JobRunCount = 2; NumShadowStarts = 2; NumHolds = 2; QDate = time() - 600; EnteredCurrentStatus = time() - 120;
            CurrentTime = time()""";

    private static final List<String> STATES = List.of(
            "JobStatus = 2",
            "JobStatus = 5; HoldReasonCode = 34; HoldReasonSubCode = 102",
            "JobStatus = 5; HoldReasonCode = 21; HoldReasonSubCode = 102");

    private SitePolicy() {}

    /** The name of the setting, if there is one. */
    static Optional<String> thatRemovesRetries(UnaryOperator<String> settings) {
        Stream<String> named = Arrays.stream(
                        settings.apply("SYSTEM_PERIODIC_REMOVE_NAMES").split("[,\\s]+", -1))
                .filter(name -> !name.isEmpty())
                .map(name -> "_" + name);
        return Stream.concat(Stream.of(""), named)
                .map(suffix -> "SYSTEM_PERIODIC_REMOVE" + suffix)
                .filter(name -> removes(settings.apply(name)))
                .findFirst();
    }

    /** A policy that cannot be understood may do anything. */
    private static boolean removes(String policy) {
        if (policy.isEmpty()) {
            return false;
        }
        try {
            for (String state : STATES) {
                Value answer = Expression.parseLong(policy)
                        .evaluate(ClassAd.parse("[" + JOB + "; " + state + "]"), ClassAd.EMPTY);
                if (answer.isTrue() || answer == Value.Special.ERROR) {
                    return true;
                }
            }
            return false;
        } catch (SyntaxException unreadable) {
            return true;
        }
    }
}
