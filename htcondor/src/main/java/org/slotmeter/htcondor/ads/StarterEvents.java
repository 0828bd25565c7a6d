package org.slotmeter.htcondor.ads;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Text;

/**
 * Follows one starter's messages. It logs the exit of every child: {@code docker create}, a pre or post script, an sshd,
 * and the job at each checkpoint. Only the job's last exit says how the run ended.
 */
final class StarterEvents {
    static final String STARTED = "Create_Process succeeded, pid=";

    private static final String OUT_OF_MEMORY = "Job was held due to OOM event: ";
    private static final Pattern HELPER = Pattern.compile(
            "About to exec (docker:.*|(Pre|Post) script: .*|.*/\\.condor_ssh_to_job_\\d+/sshd_config.*)");
    private static final Pattern DOCKER_START = Pattern.compile("Runn+ing: .* start -a .*");
    private static final Pattern EXIT = Pattern.compile("Process exited, pid=(\\d+), (status|signal)=(\\d{1,3})");
    private static final Pattern VACATE =
            Pattern.compile("Got vacate code=(-?\\d{1,9}) subcode=(-?\\d{1,9}) reason=(.*)");
    private static final Pattern STOP = Pattern.compile("(Hold|Remove|ShutdownGraceful|ShutdownFast) all jobs\\.?");

    private final boolean fromTheStart;
    private final Set<String> helpers = new HashSet<>();
    private boolean nextIsHelper;

    /** The pid of {@code docker start} is not logged, so any child that is no known helper is taken for it. */
    private boolean inDocker;

    private @Nullable String jobPid;
    private @Nullable Integer waitStatus;
    private @Nullable Hold hold;
    private @Nullable Eviction stop;
    private boolean exitedWhenStopped;

    /** A log that has been rotated may have lost the starter's first messages. */
    StarterEvents(boolean fromTheStart) {
        this.fromTheStart = fromTheStart;
    }

    void add(String message) {
        Matcher exit = EXIT.matcher(message);
        Matcher vacate = VACATE.matcher(message);
        if (message.startsWith("About to exec ")) {
            nextIsHelper = HELPER.matcher(message).matches();
        } else if (message.startsWith(STARTED)) {
            started(message.substring(STARTED.length()));
        } else if (DOCKER_START.matcher(message).matches()) {
            inDocker = true;
            waitStatus = null;
        } else if (exit.matches()) {
            exited(
                    exit.group(1),
                    Integer.parseInt(exit.group(3)) << (exit.group(2).equals("status") ? 8 : 0));
        } else if (vacate.matches()) {
            vacated(
                    Integer.parseInt(vacate.group(1)),
                    Integer.parseInt(vacate.group(2)),
                    Text.printable(vacate.group(3)));
        } else if (message.startsWith(OUT_OF_MEMORY)) {
            hold = new Hold(Hold.OUT_OF_RESOURCES, null, Text.printable(message.substring(OUT_OF_MEMORY.length())));
        } else if (message.startsWith("Docker job has gone over memory limit")) {
            hold = new Hold(Hold.OUT_OF_RESOURCES, null, Text.printable(message));
        } else if (STOP.matcher(message).matches()) {
            stop = requireNonNullElse(stop, Eviction.UNEXPLAINED);
            if (hold == null && message.startsWith("Hold")) {
                hold = new Hold(Hold.STARTD_POLICY, null, "held by this node's policy (WANT_HOLD)");
            }
        }
    }

    private void started(String pid) {
        if (nextIsHelper) {
            helpers.add(pid);
        } else {
            jobPid = pid;
            waitStatus = null;
        }
    }

    private void exited(String pid, int status) {
        if (pid.equals(jobPid) || (inDocker && !helpers.contains(pid))) {
            waitStatus = stop == null ? status : null;
        } else if (stop != null && helpers.contains(pid)) {
            // The run lasts as long as its sessions, and in an interactive job they outlive the job's own process.
            waitStatus = null;
        }
        exitedWhenStopped |= stop != null;
    }

    private void vacated(int code, int subcode, String reason) {
        if (hold == null && !Hold.isEviction(code, subcode)) {
            hold = new Hold(code, subcode == 0 ? null : subcode, reason);
        }
        stop = requireNonNullElse(stop, Eviction.of(code, reason));
    }

    StarterLog outcome() {
        // Older starters are also told to stop after every job that ends by itself.
        boolean interrupted = waitStatus == null && (fromTheStart || exitedWhenStopped);
        return new StarterLog(hold, interrupted ? stop : null, waitStatus);
    }
}
