package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.awaitJob;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.packaging.Workloads;
import org.slotmeter.protocol.alerts.AlertPage;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;

/** What only a machine of one's own can show: reads that never return, jobs that lie, and a host short of memory. */
@Tag("node")
class HardTimesIT {
    @BeforeEach
    void setUp() {
        LabNode.prepare();
    }

    @AfterEach
    void tearDown() {
        run("echo 0 >/proc/sys/vm/nr_hugepages; fsfreeze -u /mnt || true; rm -f /run/slotmeter-go");
        LabNode.clear();
        run("umount -l /mnt || true");
    }

    private static JobRecord awaitUse(String id, double mib) {
        return awaitJob(
                id,
                job -> job.identity().verified()
                        && Shipped.isAccurate(job.sample().memory().usedBytes(), mib));
    }

    @Test
    void jobsThatHangTheirReadersOrForgeTheirAdsHarmNoOther() {
        LabNode.put(Path.of(Workloads.ODDJOB), "/usr/local/bin/oddjob");
        run(
                "truncate -s 32M /root/frozen.img; mkfs.ext4 -qF /root/frozen.img; mount -o loop /root/frozen.img /mnt; chmod 777 /mnt");
        List<String> stuck = Stream.generate(
                        () -> submitScript("mkdir /mnt/$$; cd /mnt/$$; exec /usr/local/bin/oddjob stuck 900 30"))
                .limit(3)
                .toList();
        List<String> liars = Stream.of(
                        "ln -s /etc/shadow $ad",
                        "mkfifo $ad",
                        "truncate -s 1G $ad",
                        "printf 'ClusterId = 1\\nProcId = 0\\nOwner = \"root\"\\n' >$ad")
                .map(forge -> submitScript("ad=.job.ad; rm -f $ad; " + forge
                        + "; cp /usr/local/bin/workload condor_starter; ./condor_starter anon 900 20"))
                .toList();
        liars.forEach(id -> assertThat(awaitUse(id, 20).identity().owner()).isEqualTo("alice"));
        stuck.forEach(id -> awaitJob(id, job -> job.identity().verified()));
        patiently().until(() -> run("ls /mnt/*/mapped | wc -l").equals("3"));

        run("fsfreeze -f /mnt; touch /run/slotmeter-go");
        patiently()
                .until(() ->
                        run("for pid in $(ps -o pid= -C oddjob); do timeout -s KILL 3 cat /proc/$pid/cmdline >/dev/null || echo hung & done; wait")
                                .equals("hung\nhung\nhung"));
        // A new agent reads the shares of every job, oldest first, so the stuck ones take both of its usual threads.
        run("systemctl restart slotmeter-agent");

        liars.forEach(id -> awaitJob(
                LabNode.AGENT,
                id,
                job -> Shipped.isAccurate(job.sample().memory().pssBytes(), 20)
                        && job.sample().disk().usedBytes() != null));
        assertThat(run("ps -Lo stat,comm -u slotmeter | grep -c '^D.* pss'")).isEqualTo("3");
        for (String id : stuck) {
            JobRecord job = awaitJob(
                    LabNode.AGENT,
                    id,
                    run -> Shipped.isAccurate(run.sample().memory().usedBytes(), 30));
            assertThat(job.sample().memory().pssBytes()).isNull();
            assertThat(job.breakdown().unknown()).containsKey("memory.pss_bytes");
        }
        assertThat(LabNode.get(LabNode.AGENT, "/v1/jobs", JobPage.class).jobs()).hasSize(7);
        assertThat(
                        run(
                                "ps -Lo tid=,comm= -u slotmeter | while read -r tid name; do echo $name $(ionice -p $tid); done | grep idle | sort -u"))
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
