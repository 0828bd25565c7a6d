package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.succeeds;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.packaging.Packages;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.model.JobRecord;

/** The package's whole life on a hardened worker, by the README's commands. */
@Tag("node")
class InstallIT {
    private static final String SNIPPETS = "/usr/share/slotmeter/share/htcondor/";
    private static final String CONDOR = "/etc/condor/config.d/";

    @BeforeEach
    void harden() {
        LabNode.purge();
        run("mount -o remount,noexec /tmp; mount -o remount,hidepid=2 /proc");
    }

    @AfterEach
    void restore() {
        run("mount -o remount,exec /tmp; mount -o remount,hidepid=0 /proc; rm -f " + CONDOR + "*slotmeter*");
        LabNode.clear();
        LabNode.purge();
    }

    private static JobRecord awaitAtAgent(String id, double usedMib, double peakMib) {
        return LabNode.awaitJob(
                LabNode.AGENT,
                id,
                job -> job.identity().verified()
                        && job.sample().disk().usedBytes() != null
                        && Shipped.isAccurate(job.sample().memory().usedBytes(), usedMib)
                        && Shipped.isAccurate(job.sample().memory().peakBytes(), peakMib));
    }

    private static String agentPid() {
        return run("systemctl show -P MainPID slotmeter-agent");
    }

    @Test
    void isInstalledWatchedUpgradedAndPurged() {
        LabNode.install(Packages.deb(), "");
        assertThat(run(
                        "systemctl is-active slotmeter-agent; systemctl is-enabled slotmeter-agent slotmeter-collector || true; ls "
                                + CONDOR))
                .startsWith("active\nenabled\ndisabled\n")
                .doesNotContain("slotmeter");
        String vanilla = LabNode.submitScript(
                "/usr/local/bin/workload anon 3000 100; exec /usr/local/bin/workload fork 3000 40 2",
                "request_memory = 256");
        String docker = LabNode.submit(LabNode.DOCKER, "arguments = anon 3000 60");
        isConfined();
        run("test -s /usr/share/slotmeter/commands.jsa");
        run("pkill -P " + awaitAtAgent(vanilla, 100, 100).identity().pid());
        JobRecord before = awaitAtAgent(vanilla, 40, 100);
        awaitAtAgent(docker, 60, 60);
        assertThat(run("runuser -u alice -- slotmeter jobs"))
                .containsPattern(vanilla + " .* alice .* 4\\d MiB +10\\d MiB +256 MiB")
                .containsPattern(docker + " .* 6\\d MiB");
        doctorFindsOnlyHtcondorsOwnFaults();
        survivesBeingFrozenWhileItsPortIsTaken(before);
        reloadsOnlyGoodSettings();
        isUpgradedWithNothingLost(before);
        isPurged(before);
    }

    private static void isConfined() {
        for (String unit : List.of("slotmeter-agent", "slotmeter-collector")) {
            System.out.println(run(
                    "systemd-analyze security --threshold=30 " + unit + " >/root/exposure; tail -1 /root/exposure"));
        }
        assertThat(run("grep ^CapEff /proc/" + agentPid() + "/status; ps -o user= " + agentPid()))
                .isEqualTo("CapEff:\t0000000000080004\nslotmeter");
    }

    private static void doctorFindsOnlyHtcondorsOwnFaults() {
        JsonNode checks =
                Shipped.parse(run("slotmeter doctor --json"), JsonNode.class).get("checks");
        assertThat(checks.valueStream()
                        .filter(check -> !check.get("status").asText().equals("ok"))
                        .filter(check -> LabNode.hasCgroupV2()
                                || check.get("name").asText().equals("accounting")))
                .singleElement()
                .asString()
                .contains("HTCondor 23.9.6", "page cache");
    }

    private static void survivesBeingFrozenWhileItsPortIsTaken(JobRecord before) {
        String frozen = agentPid();
        run("""
            kill -STOP %s
            systemd-run -q -u squatter -p User=alice sh -c 'until systemd-socket-activate -l 127.0.0.1:9670 true; do sleep 1; done'""".formatted(frozen));
        patiently()
                .until(
                        () -> succeeds(
                                "journalctl -q -t slotmeter -p warning..warning | grep 'Measuring goes on' && systemctl is-active slotmeter-agent"));
        assertThat(run("journalctl -q -u slotmeter-agent -o cat")).contains("Watchdog timeout");
        run("rm /run/slotmeter/startd.ads");
        patiently().until(() -> succeeds("grep -x 'SlotmeterMemoryUsage = 10[0-9]' /run/slotmeter/startd.ads"));
        run("systemctl stop squatter");
        assertThat(awaitAtAgent(before.identity().id(), 40, 100).key()).isEqualTo(before.key());
        assertThat(agentPid()).isNotEqualTo(frozen);
    }

    private static void reloadsOnlyGoodSettings() {
        String pid = agentPid();
        LabNode.write("/etc/slotmeter/conf.d/lab.toml", "[agent]\nintreval = \"5s\"");
        run("kill -HUP " + pid);
        patiently()
                .until(() -> run("systemctl show -P StatusText slotmeter-agent")
                        .contains("lab.toml:2: unknown key 'intreval'; did you mean 'interval'?"));
        LabNode.configure();
        run("systemctl reload slotmeter-agent");
        patiently()
                .until(() -> LabNode.get(LabNode.AGENT, "/v1/status", JsonNode.class)
                                .get("interval_millis")
                                .asInt()
                        == 5000);
        assertThat(agentPid()).isEqualTo(pid);
    }

    private static void isUpgradedWithNothingLost(JobRecord before) {
        String id = before.identity().id();
        run("systemctl enable --now slotmeter-collector; echo '# mine' >>/etc/slotmeter/slotmeter.toml");
        long stored = LabNode.awaitJob(id, job -> true).samples();
        String pid = agentPid();
        LabNode.install(Packages.file(Packages.make("99.0"), ".deb"), LabNode.NO_ARCHIVE);
        assertThat(agentPid()).isNotIn(pid, "0");
        assertThat(run("tail -1 /etc/slotmeter/slotmeter.toml; condor_q " + id + " -af JobStatus NumJobStarts"))
                .isEqualTo("# mine\n2 1");
        long upgradedAt = awaitAtAgent(id, 40, 100).sample().runMillis();
        JobRecord after = LabNode.awaitJob(
                id, job -> job.samples() > stored && job.sample().runMillis() > upgradedAt);
        assertThat(after.key()).isEqualTo(before.key());
        assertThat(LabNode.get(LabNode.COLLECTOR, "/v1/nodes", JsonNode.class)
                        .at("/nodes/0/missing_reports")
                        .asInt(-1))
                .isZero();
    }

    private static void isPurged(JobRecord job) {
        run("ln -s " + SNIPPETS + "95-slotmeter-publish.conf " + CONDOR + "; cp " + SNIPPETS + "97-slotmeter-hold.conf "
                + CONDOR + "; rm /etc/slotmeter/conf.d/lab.toml");
        run("dpkg --purge slotmeter");
        assertThat(
                        run(
                                "condor_config_val -dump; ls -d /etc/slotmeter /usr/share/slotmeter /var/lib/slotmeter /etc/systemd/system/*/slotmeter* 2>/dev/null || true; pgrep -a java || true"))
                .doesNotContainIgnoringCase("slotmeter");
        assertThat(run("condor_q " + job.identity().id() + " -af JobStatus; ls /var/lib/slotmeter-collector"))
                .startsWith("2\ncollector.db");
    }
}
