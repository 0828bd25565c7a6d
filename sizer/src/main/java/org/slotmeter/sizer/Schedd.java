package org.slotmeter.sizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.advice.sizing.JobAdsOnly;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.LongAds;
import org.slotmeter.htcondor.files.HtcondorFile;
import org.slotmeter.htcondor.history.Job;
import org.slotmeter.htcondor.tools.Tool;
import org.slotmeter.protocol.SlotmeterException;

/** The schedd of this machine. Nothing that a job's owner wrote goes into a command: jobs are named by their ids. */
final class Schedd {
    /** A job that has run keeps its request, or climbs its ladder. */
    static final String NEVER_STARTED = "JobStatus == 1 && (NumShadowStarts ?: 0) == 0";

    static final String IDLE = "JobStatus == 1";
    static final String HELD = "JobStatus == 5";
    static final String NOT_RUNNING = "(JobStatus == 1 || JobStatus == 5)";

    private static final Logger LOG = LoggerFactory.getLogger(Schedd.class);
    private static final String ATTRIBUTES = String.join(",", new TreeSet<>(Candidate.ATTRIBUTES));

    /** Keeps a constraint far below the limit on the length of an argument. */
    private static final int RANGES_IN_A_COMMAND = 100;

    private static final int MOST_BYTES_OF_ADS = 16 << 20;

    private Schedd() {}

    static void queue(String constraint, Consumer<Job> jobs) {
        read(List.of("condor_q", "-allusers", "-long", "-attributes", ATTRIBUTES, "-constraint", constraint), jobs);
    }

    /** The jobs that have left the queue after the one with this id, latest first. */
    static void history(@Nullable String sinceId, int limit, Consumer<Job> jobs) {
        List<String> command = new ArrayList<>(
                List.of("condor_history", "-long", "-attributes", ATTRIBUTES, "-limit", Integer.toString(limit)));
        if (sinceId != null) {
            command.addAll(List.of("-since", sinceId));
        }
        read(command, jobs);
    }

    /** With every attribute, since requirements can refer to any. An owner's huge ads are left out. */
    static List<ClassAd> wholeAds(List<JobId> jobs) {
        return constraints(jobs).stream()
                .map(ids -> Tools.run(
                        List.of("condor_q", "-allusers", "-long", "-constraint", ids),
                        Map.of(),
                        false,
                        output -> new String(output.readNBytes(MOST_BYTES_OF_ADS), UTF_8)))
                .flatMap(text -> LongAds.parseAll(text.substring(0, text.lastIndexOf("\n\n") + 1)).stream())
                .toList();
    }

    /** Each job gets all of the attributes or none. The schedd tests the condition, so a job that has just started is safe. */
    static void edit(List<JobId> jobs, String condition, Map<String, String> attributes) {
        for (String ids : constraints(jobs)) {
            List<String> command = new ArrayList<>(List.of("condor_qedit", "-constraint", condition + " && " + ids));
            attributes.forEach((name, value) -> command.addAll(List.of(name, value)));
            act(command, condition + " && " + ids);
        }
    }

    static void release(List<JobId> jobs) {
        constraints(jobs)
                .forEach(
                        ids -> act(List.of("condor_release", "-constraint", HELD + " && " + ids), HELD + " && " + ids));
    }

    static void reconfigure() {
        Tools.run("condor_reconfig", "-daemon", "schedd");
    }

    /** The names that begin the global ids of this machine's jobs. */
    static List<String> namesOnThisMachine() {
        String machine = setting("FULL_HOSTNAME");
        return Tools.run("condor_status", "-schedd", "-af", "Machine", "Name")
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(words -> words.length == 2 && words[0].equalsIgnoreCase(machine))
                .map(words -> words[1])
                .toList();
    }

    /** Empty if it is not set. */
    static String setting(String name) {
        String value =
                Tools.run(List.of("condor_config_val", "-subsystem", "schedd", name), Map.of(), false, Tool::text);
        return value.startsWith("Not defined") ? "" : value;
    }

    /** These commands also fail when no job matches any more, which is no fault. */
    private static void act(List<String> command, String constraint) {
        try {
            Tools.run(command, Map.of(), true, Tool::text);
        } catch (SlotmeterException failure) {
            if (!Tools.run("condor_q", "-allusers", "-constraint", constraint, "-af", "ClusterId")
                    .isEmpty()) {
                throw failure;
            }
        }
    }

    private static void read(List<String> command, Consumer<Job> jobs) {
        Tools.run(command, Map.of(), true, output -> {
            HtcondorFile.read(
                    output, new JobAdsOnly(jobs, (line, problem) -> LOG.debug("{}: {}", command.get(0), problem)));
            return true;
        });
    }

    static List<String> constraints(List<JobId> jobs) {
        List<JobId> sorted = jobs.stream().sorted().toList();
        List<String> ranges = new ArrayList<>();
        for (int from = 0, to; from < sorted.size(); from = to + 1) {
            JobId first = sorted.get(from);
            for (to = from; to + 1 < sorted.size() && sorted.get(to + 1).follows(sorted.get(to)); ) {
                to++;
            }
            ranges.add("ClusterId == " + first.cluster() + " && ProcId >= " + first.process() + " && ProcId <= "
                    + sorted.get(to).process());
        }
        List<String> constraints = new ArrayList<>();
        for (int from = 0; from < ranges.size(); from += RANGES_IN_A_COMMAND) {
            constraints.add("("
                    + String.join(" || ", ranges.subList(from, Math.min(ranges.size(), from + RANGES_IN_A_COMMAND)))
                    + ")");
        }
        return constraints;
    }
}
