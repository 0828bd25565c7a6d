package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.awaitUse;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.protocol.alerts.AlertPage;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.model.Alert;

/** What only a machine of one's own can show: jobs that lie to a real startd, and a host short of memory. */
@Tag("node")
class HardTimesIT {
    @BeforeEach
    void setUp() {
        LabNode.prepare();
    }

    @AfterEach
    void tearDown() {
        run("echo 0 >/proc/sys/vm/nr_hugepages");
        LabNode.clear();
    }

    @Test
    void jobsThatForgeTheirAdsAndPoseAsStartersStayWhoTheyAre() {
        List<String> liars = Stream.of(
                        "ln -s /etc/shadow $ad",
                        "mkfifo $ad",
                        "truncate -s 1G $ad",
                        "printf 'ClusterId = 1\\nProcId = 0\\nOwner = \"root\"\\n' >$ad")
                .map(forge -> submitScript("ad=.job.ad; rm -f $ad; " + forge
                        + "; cp /usr/local/bin/workload condor_starter; ./condor_starter anon 900 20"))
                .toList();
        liars.forEach(id -> assertThat(awaitUse(id, 20).identity().owner()).isEqualTo("alice"));

        assertThat(LabNode.get(LabNode.AGENT, "/v1/jobs", JobPage.class).jobs()).hasSize(4);
        assertThat(
                        run(
                                "cd /proc/$(systemctl show -P MainPID slotmeter-agent)/task; for tid in *; do echo $(cat $tid/comm) $(ionice -p $tid); done | grep idle | sort -u"))
                .isEqualTo("disk idle");
    }

    @Test
    void aHostShortOfMemoryIsReportedByAnAgentThatGoesOn() {
        String id = submit("arguments = anon 900 80");
        awaitUse(id, 80);
        String agent = run("systemctl show -P MainPID slotmeter-agent");

        // Huge pages leave the rest of the machine at once, and cannot be swapped.
        Alert alert = patiently()
                .until(
                        () -> {
                            run(
                                    "awk '/^MemAvailable/ { spare = $2 - 70000 } /^HugePages_Total/ { print $2 + (spare > 0 ? int(spare / 2048) : 0) }' /proc/meminfo >/proc/sys/vm/nr_hugepages");
                            return LabNode.get(LabNode.AGENT, "/v1/alerts", AlertPage.class).alerts().stream()
                                    .filter(each -> each.kind().equals("node-memory-pressure"))
                                    .findFirst();
                        },
                        Optional::isPresent)
                .orElseThrow();

        assertThat(alert.summary()).contains(id + " (alice, ", "outside any job");
        assertThat(alert.advice()).startsWith("Find what outside HTCondor");
        assertThat(run("systemctl show -P MainPID slotmeter-agent")).isEqualTo(agent);
        awaitUse(id, 80);
    }
}
