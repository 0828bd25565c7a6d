package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.awaitJob;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;
import static org.slotmeter.protocol.model.Sizes.MIB;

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
        run("echo 0 >/proc/sys/vm/nr_hugepages; fsfreeze -u /mnt || true; rm -f /run/slotmeter-go /run/slotmeter-grow");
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
        // It starts now, since HTCondor's own daemons hang on such jobs too.
        String healthy = submitScript(
                "until test -e /run/slotmeter-grow; do sleep 3; done; exec /usr/local/bin/workload fork 900 50 2");
        liars.forEach(id -> assertThat(awaitUse(id, 20).identity().owner()).isEqualTo("alice"));
        Stream.concat(stuck.stream(), Stream.of(healthy))
                .forEach(id -> awaitJob(
                        id,
                        job -> job.identity().verified()
                                && job.sample().memory().pssBytes() != null));
        patiently().until(() -> run("ls /mnt/*/mapped | wc -l").equals("3"));

        run("fsfreeze -f /mnt; touch /run/slotmeter-go");
        patiently()
                .until(() -> Integer.parseInt(run("ps -Lo stat,comm -u slotmeter | grep -c '^D.* pss' || true")) == 3);
        run("touch /run/slotmeter-grow");

        awaitJob(
                healthy,
                job -> Shipped.isAccurate(job.sample().memory().pssBytes(), 50)
                        && job.sample().disk().usedBytes() != null);
        for (String id : stuck) {
            JobRecord job = awaitUse(id, 30);
            assertThat(job.sample().memory().pssBytes()).isLessThan(16 * MIB);
            assertThat(job.sample().memory().pssAgeMillis())
                    .as("the old figure shows its age")
                    .isGreaterThan(1000);
        }
        assertThat(LabNode.get(LabNode.AGENT, "/v1/jobs", JobPage.class).jobs()).hasSize(8);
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
