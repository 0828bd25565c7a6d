package org.slotmeter.htcondor.ads;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Text;

/**
 * What one starter logged of its job's end. The startd's history records no holds, and can lack the exit.
 *
 * @param waitStatus null unless the job ended before HTCondor asked it to
 */
public record StarterLog(@Nullable Hold hold, @Nullable Integer waitStatus) {
    public static final StarterLog SILENT = new StarterLog(null, null);

    private static final Pattern LINE = Pattern.compile("[^(]{0,40}\\(pid:(\\d{1,9})\\) (?:\\(D_[^)]{0,40}\\) )?(.*)");
    private static final Pattern EXIT = Pattern.compile("Process exited, pid=\\d+, (status|signal)=(\\d{1,3})");
    private static final String OUT_OF_MEMORY = "Job was held due to OOM event: ";

    public static StarterLog of(String log, int starterPid) {
        Hold hold = null;
        Integer status = null;
        boolean stopping = false;
        for (String message : entries(log)
                .filter(entry -> Integer.parseInt(entry.group(1)) == starterPid)
                .map(entry -> entry.group(2))
                .toList()) {
            Matcher exit = EXIT.matcher(message);
            if (message.startsWith("** condor_starter")) {
                // What came before was an earlier starter with the same pid.
                hold = null;
                status = null;
                stopping = false;
            } else if (exit.matches() && !stopping) {
                status = Integer.parseInt(exit.group(2)) << (exit.group(1).equals("status") ? 8 : 0);
            } else if (message.startsWith(OUT_OF_MEMORY)) {
                hold = new Hold(Hold.OUT_OF_RESOURCES, Text.printable(message.substring(OUT_OF_MEMORY.length())));
            } else if (message.startsWith("Docker job has gone over memory limit")) {
                hold = new Hold(Hold.OUT_OF_RESOURCES, Text.printable(message));
            } else if (message.matches("(Hold|Remove|ShutdownGraceful|ShutdownFast) all jobs\\.?")) {
                stopping = true;
                hold = hold == null && message.startsWith("Hold")
                        ? new Hold(Hold.STARTD_POLICY, "held by this node's policy (WANT_HOLD)")
                        : hold;
            }
        }
        return new StarterLog(hold, status);
    }

    /** For the starter that most recently started this process. */
    public static StarterLog ofStarterOf(String log, int jobPid) {
        return entries(log)
                .filter(entry -> entry.group(2).equals("Create_Process succeeded, pid=" + jobPid))
                .reduce((earlier, later) -> later)
                .map(entry -> of(log, Integer.parseInt(entry.group(1))))
                .orElse(SILENT);
    }

    private static Stream<Matcher> entries(String log) {
        return log.lines().map(LINE::matcher).filter(Matcher::matches);
    }
}
