package org.slotmeter.sizer;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.SyntaxException;
import org.slotmeter.htcondor.classad.Value;

/** Finds the schedd's own policies that sizing would run into. Each method gives the name of the setting, if there is one. */
final class SitePolicy {
    private static final String JOB = """
            JobUniverse = 5; Owner = "someone"; RequestMemory = 128; MemoryProvisioned = 128; RequestDisk = 1048576;
            QDate = time() - 600; EnteredCurrentStatus = time() - 120; CurrentTime = time()""";
    private static final String FITS = """
            MemoryUsage = 100; ResidentSetSize = 102400; ResidentSetSize_RAW = 102400; DiskUsage = 1024; DiskUsage_RAW = 1024""";
    private static final String OUTGROWN = """
            MemoryUsage = 2048; ResidentSetSize = 2097152; ResidentSetSize_RAW = 2097152; DiskUsage = 4194304;
            DiskUsage_RAW = 4194304""";
    private static final String FIRST_RUN = "NumJobStarts = 1; JobRunCount = 1; NumShadowStarts = 1; NumHolds = 0";
    private static final String LAST_RUNG = "NumJobStarts = 3; JobRunCount = 3; NumShadowStarts = 3; NumHolds = 2";
    private static final String RUNNING = "JobStatus = 2; HoldReasonCode = 0; HoldReasonSubCode = 0; HoldReason = \"\"";
    private static final String HELD =
            "JobStatus = 5; HoldReasonSubCode = 102; HoldReason = \"Job has gone over cgroup memory limit\"; HoldReasonCode = ";

    private static final String HEALTHY = String.join("; ", RUNNING, FITS, FIRST_RUN);
    private static final String RETRYING = String.join("; ", RUNNING, FITS, LAST_RUNG);
    private static final List<String> CLIMBING = Stream.of(RUNNING, HELD + 34, HELD + 21, HELD + 26)
            .map(state -> String.join("; ", state, OUTGROWN, LAST_RUNG))
            .toList();

    private static final Pattern REQUEST = Pattern.compile("(?i)Request(Memory|Disk)");

    private SitePolicy() {}

    /** One that would remove a job which outgrew a lowered request, or keep it held. */
    static Optional<String> thatStopsRetries(UnaryOperator<String> settings) {
        return Stream.of(
                        family("SYSTEM_PERIODIC_REMOVE", settings).filter(name -> acts(settings.apply(name), CLIMBING)),
                        family("SYSTEM_PERIODIC_HOLD", settings)
                                .filter(name -> acts(settings.apply(name), List.of(RETRYING))),
                        Stream.of("SYSTEM_MAX_RELEASES")
                                .filter(name -> settings.apply(name).matches("[012]")))
                .flatMap(names -> names)
                .findFirst();
    }

    /** One that judges a submit by its requests. It sees them after the transform, and so could refuse a sized job. */
    static Optional<String> thatChecksRequests(UnaryOperator<String> settings) {
        return family("SUBMIT_REQUIREMENT", settings)
                .filter(name -> REQUEST.matcher(settings.apply(name)).find())
                .findFirst();
    }

    private static Stream<String> family(String setting, UnaryOperator<String> settings) {
        return Stream.concat(
                Stream.of(setting),
                Arrays.stream(settings.apply(setting + "_NAMES").split("[,\\s]+", -1))
                        .filter(name -> !name.isEmpty())
                        .map(name -> setting + "_" + name));
    }

    /** A policy that cannot be understood may do anything. So may one that then turns on an attribute of the site's own. */
    private static boolean acts(String policy, List<String> states) {
        if (policy.isEmpty()) {
            return false;
        }
        try {
            boolean alwaysUnknown = answer(policy, HEALTHY) == Value.Special.UNDEFINED;
            for (String state : states) {
                Value answer = answer(policy, state);
                if (answer.isTrue()
                        || answer == Value.Special.ERROR
                        || (answer == Value.Special.UNDEFINED && !alwaysUnknown)) {
                    return true;
                }
            }
            return false;
        } catch (SyntaxException unreadable) {
            return true;
        }
    }

    private static Value answer(String policy, String state) throws SyntaxException {
        return Expression.parseLong(policy).evaluate(ClassAd.parse("[" + JOB + "; " + state + "]"), ClassAd.EMPTY);
    }
}
