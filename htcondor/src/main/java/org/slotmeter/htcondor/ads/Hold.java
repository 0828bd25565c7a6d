package org.slotmeter.htcondor.ads;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotmeter.protocol.model.Text;

/**
 * A hold that was decided on the execute node. The startd's history does not record holds, so they are read from the
 * starter's log.
 */
public record Hold(int code, String reason) {
    public static final int STARTD_POLICY = 21;
    public static final int OUT_OF_RESOURCES = 34;

    private static final Pattern LINE = Pattern.compile("[^(]{0,40}\\(pid:(\\d{1,9})\\) (?:\\(D_[^)]{0,40}\\) )?(.*)");
    private static final String OUT_OF_MEMORY = "Job was held due to OOM event: ";

    public static Optional<Hold> inStarterLog(String log, int starterPid) {
        Hold hold = null;
        for (String line : log.lines().toList()) {
            Matcher entry = LINE.matcher(line);
            if (!entry.matches() || !entry.group(1).equals(Integer.toString(starterPid))) {
                continue;
            }
            String message = entry.group(2);
            if (message.startsWith("** condor_starter")) {
                hold = null; // What came before was an earlier starter with the same pid.
            } else if (message.startsWith(OUT_OF_MEMORY)) {
                hold = new Hold(OUT_OF_RESOURCES, Text.printable(message.substring(OUT_OF_MEMORY.length())));
            } else if (message.startsWith("Docker job has gone over memory limit")) {
                hold = new Hold(OUT_OF_RESOURCES, Text.printable(message));
            } else if (message.equals("Hold all jobs") && hold == null) {
                hold = new Hold(STARTD_POLICY, "held by this node's policy (WANT_HOLD)");
            }
        }
        return Optional.ofNullable(hold);
    }

    /** The starter that most recently started this process. */
    public static OptionalInt starterOf(String log, int jobPid) {
        return log.lines()
                .map(LINE::matcher)
                .filter(entry -> entry.matches() && entry.group(2).equals("Create_Process succeeded, pid=" + jobPid))
                .mapToInt(entry -> Integer.parseInt(entry.group(1)))
                .reduce((earlier, later) -> later);
    }
}
