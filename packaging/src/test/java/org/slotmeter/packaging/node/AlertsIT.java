package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.awaitEnd;
import static org.slotmeter.packaging.node.LabNode.awaitJob;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Sizes;

/** Real jobs in trouble, as the collector is told of them. */
@Tag("node")
class AlertsIT {
    @BeforeEach
    void setUp() {
        LabNode.prepare();
    }

    @AfterEach
    void tearDown() {
        LabNode.clear();
    }

    private static Alert awaitAlert(String id, String kind, Alert.State state) {
        return patiently()
                .until(
                        () -> LabNode.alertsOf(id).stream()
                                .filter(alert -> alert.kind().equals(kind) && alert.state() == state)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static Alert awaitAlert(String id, String kind) {
        return awaitAlert(id, kind, Alert.State.FIRING);
    }

    @Test
    void thrashingIsReportedWithAndWithoutPressureFigures() {
        String withPsi = submit("arguments = thrash 600 200");
        String withoutPsi = LabNode.hasCgroupV2()
                ? submitScript("until test -e " + LabNode.HOME
                        + "/go-$$; do sleep 1; done; exec /usr/local/bin/workload thrash 600 200")
                : withPsi;
        if (LabNode.hasCgroupV2()) {
            int pid = awaitJob(withoutPsi, job -> job.identity().pid() != null)
                    .identity()
                    .pid();
            run("echo 0 >/sys/fs/cgroup$(cut -d: -f3 /proc/" + pid + "/cgroup)/cgroup.pressure; touch " + LabNode.HOME
                    + "/go-" + pid);
            assertThat(awaitAlert(withPsi, "thrashing").evidence()).containsKey("stall_percent");
        }

        assertThat(awaitAlert(withoutPsi, "thrashing").evidence()).doesNotContainKey("stall_percent");
        for (String id : new LinkedHashSet<>(List.of(withPsi, withoutPsi))) {
            Alert alert = awaitAlert(id, "thrashing");
            System.out.println("thrashing fired "
                    + Duration.between(awaitJob(id, job -> true).identity().startedAt(), alert.since())
                            .toSeconds() + " s after the starter began: " + alert.summary());
            assertThat(alert.advice()).isEqualTo("Resubmit it with request_memory = 256.");
        }
    }

    @Test
    void aLeakAKillARatchetAndAnOrphanAreReportedWithTheirJobs() {
        String killed = LabNode.submitUnder(
                "DISABLE_SWAP_FOR_JOB = true",
                () -> submitScript("sleep 3; exec /usr/local/bin/workload anon 600 2500"));
        String leaking = submit("arguments = leak 600 3", "request_memory = 256");
        String wrapper = submitScript(
                "docker run -d --network none --name left --label org.slotmeter.scratch=$_CONDOR_SCRATCH_DIR lab /bin/sleep 600; sleep 600");
        String ratcheting = LabNode.submitAsGiven(
                "executable = /usr/local/bin/workload\narguments = pagecache 600 140\nshould_transfer_files = yes\ntransfer_output_files = \"\"\nrequest_disk = 1G");
        awaitJob(wrapper, job -> !job.breakdown().containers().isEmpty());
        run("condor_rm " + wrapper);

        assertThat(awaitAlert(killed, "oom-killed").job())
                .isEqualTo(awaitEnd(killed).key());
        run(awaitAlert(wrapper, "orphan").advice().replaceAll(".*'(docker rm -f \\w+)'.*", "$1"));
        assertThat(awaitAlert(ratcheting, "request-ratchet").summary()).contains("from 128 MiB to 256 MiB");
        Alert leak = awaitAlert(leaking, "memory-leak");
        assertThat(LabNode.samplesOf(leak.job()))
                .filteredOn(sample -> !sample.measuredAt().isAfter(leak.since()))
                .isNotEmpty()
                .allMatch(sample -> Sizes.orZero(sample.memory().usedBytes()) < 256 * MIB);
        awaitAlert(wrapper, "orphan", Alert.State.RESOLVED);
    }
}
