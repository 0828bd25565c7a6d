package org.slotmeter.packaging.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.slotmeter.packaging.Packages;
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

    public static final int AGENT = 9670;
    public static final int COLLECTOR = 9672;

    /** Keeps an installation from archiving classes, which takes a minute under emulation. */
    static final String NO_ARCHIVE = "-Xshare:off";

    private static boolean installed;

    private LabNode() {}

    /** Installs the package and starts both daemons, once for all tests. */
    public static synchronized void prepare() {
        if (!installed) {
            purge();
            configure();
            // Under emulation, compiling costs more than it saves. InstallIT runs with the options as shipped.
            run(
                    "systemctl set-environment 'SLOTMETER_JAVA_OPTS=-Xshare:auto -XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=5'");
            install(Packages.deb(), NO_ARCHIVE);
            run("systemctl enable --now slotmeter-collector");
            installed = true;
        }
    }

    static void install(Path deb, String javaOptions) {
        put(deb, "/root/slotmeter.deb");
        run("SLOTMETER_JAVA_OPTS=" + javaOptions + " dpkg -i /root/slotmeter.deb");
    }

    static void configure() {
        run("usermod -aG docker alice; mkdir -p /etc/slotmeter/conf.d");
        write("/etc/slotmeter/conf.d/lab.toml", "[agent]\ninterval = \"5s\"\ncollector = \"127.0.0.1:9671\"");
    }

    static synchronized void purge() {
        installed = false;
        run(
                "systemctl unset-environment SLOTMETER_JAVA_OPTS; dpkg --purge slotmeter; rm -rf /etc/slotmeter /var/lib/slotmeter-collector");
    }

    public static void startAgent() {
        run("systemctl start slotmeter-agent");
    }

    /** Asks a daemon from outside, since starting curl under emulation takes a good part of a second. */
    public static <T> T get(int port, String path, Class<T> type) {
        String[] answer = patiently()
                .until(() -> fetch(port, path), text -> !text.isEmpty())
                .split("\r\n\r\n", 2);
        assertThat(answer[0]).as(path).contains(" 200 ");
        return Shipped.parse(answer[1], type);
    }

    private static String fetch(int port, String path) throws IOException {
        Process tunnel = new ProcessBuilder(SCRIPT, "connect", Integer.toString(port))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            tunnel.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
            tunnel.getOutputStream().flush();
            return new String(tunnel.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException refused) {
            return "";
        } finally {
            tunnel.destroy();
        }
    }

    /** Emulation is slow and uneven. */
    public static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(9)).pollDelay(Duration.ZERO).pollInterval(Duration.ofSeconds(3));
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
        record Series(List<Sample> samples) {}
        return get(COLLECTOR, "/v1/jobs/" + key + "/samples", Series.class).samples();
    }

    /** The collector's alerts about a job. */
    public static List<Alert> alertsOf(String id) {
        return get(COLLECTOR, "/v1/alerts", AlertPage.class).alerts().stream()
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
        return get(COLLECTOR, "/v1/jobs?state=all&limit=1000", JobPage.class).jobs();
    }

    /** Waits until the collector has a run of this job that meets the condition. */
    public static JobRecord awaitJob(String id, Predicate<JobRecord> condition) {
        return awaitJob(COLLECTOR, id, condition);
    }

    static JobRecord awaitJob(int port, String id, Predicate<JobRecord> condition) {
        Predicate<List<JobRecord>> anyMeets = runs -> runs.stream().anyMatch(condition);
        return patiently()
                .until(
                        () -> get(port, "/v1/jobs?state=all&id=" + id, JobPage.class)
                                .jobs(),
                        anyMeets)
                .stream()
                .filter(condition)
                .findFirst()
                .orElseThrow();
    }

    static JobRecord awaitUse(String id, double mib) {
        return awaitJob(
                id,
                job -> job.identity().verified()
                        && Shipped.isAccurate(job.sample().memory().usedBytes(), mib));
    }

    public static JobRecord awaitEnd(String id) {
        return awaitJob(id, job -> job.ending() != null);
    }

    /** Leaves the node empty for the next test, and fails if slotmeter logged an error. */
    public static void clear() {
        run("condor_rm -all || true; condor_vacate -fast");
        patiently().until(() -> !succeeds("pgrep -x condor_starter"));
        run("docker ps -aq | xargs -r docker rm -f");
        assertThat(run("journalctl -q -t slotmeter -p err -o cat --cursor-file=/run/slotmeter-test.cursor"))
                .isEmpty();
    }
}
