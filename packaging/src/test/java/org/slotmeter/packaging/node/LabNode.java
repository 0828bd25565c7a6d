package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.alerts.AlertPage;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;

/** The lab VM, which {@code make test-node} has booted, with the shipped agent and collector running in it. */
public final class LabNode {
    public static final String HOME = "/home/alice";
    public static final String DOCKER = "universe = docker\ndocker_image = lab\nexecutable = /bin/workload";

    private static final String SCRIPT = Path.of("lab/node").toAbsolutePath().toString();

    /** Now and then the emulator crashes a JVM in the JDK's own compiled code. A test's SIGKILL is left to stand. */
    private static final String RESTART = "-p Restart=on-abort -p RestartPreventExitStatus=SIGKILL";

    private static boolean installed;

    private LabNode() {}

    /** Installs and starts slotmeter, once for all tests. */
    public static synchronized void prepare() {
        if (installed) {
            return;
        }
        run("""
                systemctl stop slotmeter-agent slotmeter-collector || true
                systemctl reset-failed
                rm -rf /opt/slotmeter /var/lib/slotmeter*
                usermod -aG docker alice""");
        put(Shipped.TREE, "/opt/slotmeter");
        run("""
                ln -sf /opt/slotmeter/bin/slotmeter /usr/local/bin/slotmeter
                systemd-run -q -u slotmeter-collector -p StateDirectory=slotmeter-collector %s slotmeter collector""".formatted(RESTART));
        startAgent();
        patiently().until(() -> succeeds("curl -fs 127.0.0.1:9672/healthz"));
        installed = true;
    }

    public static void startAgent() {
        run(
                "systemd-run -q -u slotmeter-agent -p StateDirectory=slotmeter -p RuntimeDirectory=slotmeter -p RuntimeDirectoryPreserve=yes "
                        + RESTART + " slotmeter agent --interval 5s --collector 127.0.0.1:9671");
        patiently().until(() -> succeeds("curl -fs 127.0.0.1:9670/healthz"));
    }

    /** Emulation is slow and uneven. */
    public static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(6)).pollDelay(Duration.ZERO).pollInterval(Duration.ofSeconds(3));
    }

    /** Runs a shell script in the guest as root, and returns its output. */
    public static String run(String script) {
        Shipped.Result result = attempt(script);
        assertThat(result.status())
                .as("%s%n%s%s", script, result.out(), result.err())
                .isZero();
        return result.out().strip();
    }

    public static boolean succeeds(String script) {
        return attempt(script).status() == 0;
    }

    private static Shipped.Result attempt(String script) {
        return Shipped.execute("{\n" + script + "\n} </dev/null\n", List.of(SCRIPT, "run", "bash -e"));
    }

    public static void put(Path source, String destination) {
        Shipped.Result result = Shipped.execute("", List.of(SCRIPT, "put", source.toString(), destination));
        assertThat(result.status()).as(result.err()).isZero();
    }

    /** Writes an executable file in the guest, and returns its path. */
    public static String write(String path, String content) {
        run("cat >" + path + " <<'END_OF_FILE'\n" + content + "\nEND_OF_FILE\nchmod 755 " + path);
        return path;
    }

    public static boolean hasCgroupV2() {
        return !succeeds("test -d /sys/fs/cgroup/memory");
    }

    /** Submits a job as alice, and returns its id. The lines override a small job of the workload program. */
    public static String submit(String... lines) {
        String description = String.join("\n", lines);
        return submitAsGiven(
                """
                executable = /usr/local/bin/workload
                transfer_executable = false
                should_transfer_files = yes
                request_memory = 128
                request_disk = 100M
                """ + (description.contains("should_transfer_files = no") ? "" : "transfer_output_files = \"\"\n")
                        + description);
    }

    /** Submits these lines and no others. */
    public static String submitAsGiven(String description) {
        return run("cd " + HOME + "; runuser -u alice -- condor_submit -terse - <<'END_OF_FILE'\n" + description
                        + "\nqueue\nEND_OF_FILE")
                .split(" ", 2)[0];
    }

    public static void restartCondor() {
        run("systemctl restart condor");
        patiently().until(() -> succeeds("condor_status -af Name | grep slot1 && condor_q"));
    }

    public static List<Sample> samplesOf(String key) {
        return List.of(Shipped.parse(
                run("curl -fs 127.0.0.1:9672/v1/jobs/" + key + "/samples | jq .samples"), Sample[].class));
    }

    /** The collector's alerts about a job. */
    public static List<Alert> alertsOf(String id) {
        return Shipped.parse(run("curl -fs 127.0.0.1:9672/v1/alerts"), AlertPage.class).alerts().stream()
                .filter(alert -> id.equals(alert.jobId()))
                .toList();
    }

    /** Submits a shell script. */
    public static String submitScript(String script, String... lines) {
        String path = write(HOME + "/job-" + Integer.toHexString(script.hashCode()) + ".sh", "#!/bin/sh\n" + script);
        return submit("executable = " + path, String.join("\n", lines));
    }

    /** A starter reads the configuration afresh, so a setting can be given to one job alone. */
    public static String submitUnder(String setting, Supplier<String> submission) {
        String file = write("/etc/condor/config.d/90-one-job.conf", setting);
        try {
            String id = submission.get();
            awaitJob(id, job -> job.identity().pid() != null);
            return id;
        } finally {
            run("rm " + file);
        }
    }

    /** The collector's records, latest start first. */
    public static List<JobRecord> jobs() {
        return Shipped.parse(run("curl -fs '127.0.0.1:9672/v1/jobs?state=all&limit=1000'"), JobPage.class)
                .jobs();
    }

    /** Waits until the collector has a run of this job that meets the condition. */
    public static JobRecord awaitJob(String id, Predicate<JobRecord> condition) {
        Predicate<List<JobRecord>> anyMeets = runs -> runs.stream().anyMatch(condition);
        return patiently()
                .until(
                        () -> Shipped.parse(
                                        run("curl -fs '127.0.0.1:9672/v1/jobs?state=all&id=" + id + "'"), JobPage.class)
                                .jobs(),
                        anyMeets)
                .stream()
                .filter(condition)
                .findFirst()
                .orElseThrow();
    }

    public static JobRecord awaitEnd(String id) {
        return awaitJob(id, job -> job.ending() != null);
    }

    /** Leaves the node empty for the next test, and fails if slotmeter logged an error. */
    public static void clear() {
        run("condor_rm -all || true; condor_vacate -fast");
        patiently().until(() -> !succeeds("pgrep -x condor_starter"));
        run("docker ps -aq | xargs -r docker rm -f");
        assertThat(
                        run(
                                "journalctl -q -u slotmeter-agent -u slotmeter-collector -o cat --cursor-file=/run/slotmeter-test.cursor"))
                .doesNotContain("ERROR", "Exception");
    }
}
