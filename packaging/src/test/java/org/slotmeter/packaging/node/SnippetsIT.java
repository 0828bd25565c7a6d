package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.packaging.node.LabNode.awaitJob;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;
import static org.slotmeter.packaging.node.LabNode.succeeds;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sizes;

/** The three HTCondor snippets on a real startd, beside a site's own policy and cron job. */
@Tag("node")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SnippetsIT {
    private static final String CONFIG = "/etc/condor/config.d/";

    private static String published;
    private static String evicted;
    private static String thrashing;
    private static String overDisk;
    private static String audited;
    private static String exempt;
    private static String forging;
    private static String disliked;

    @BeforeAll
    static void install() {
        LabNode.prepare();
        LabNode.write(CONFIG + "60-site.conf", """
                SITE_DISLIKES = (TARGET.Disliked =?= true && TotalJobRunTime > 5)
                use POLICY : WANT_HOLD_IF(SITE_DISLIKES, 7, the site dislikes it)
                STARTD_CRON_JOBLIST = $(STARTD_CRON_JOBLIST) SITE
                STARTD_CRON_SITE_EXECUTABLE = /bin/echo
                STARTD_CRON_SITE_ARGS = SiteProbe = 42
                STARTD_CRON_SITE_PERIOD = 1h
                SLOTMETER_HOLD_EXEMPT = TARGET.Exempt
                SLOTMETER_HOLD_AUDIT = (TARGET.Audited =?= true)
                NEGOTIATOR_INTERVAL = 5
                NEGOTIATOR_CYCLE_DELAY = 2""");
        run("ln -s /usr/share/slotmeter/share/htcondor/*.conf " + CONFIG);
        LabNode.restartCondor();
        submitAll();
    }

    /** Together, so that the waits of all tests overlap. */
    private static void submitAll() {
        published = submitScript(
                """
                /usr/local/bin/workload pagecache 0 300
                /usr/local/bin/workload anon 3000 50 &
                until test -e %s/done-$$; do sleep 1; done""".formatted(LabNode.HOME), "request_memory = 512", "request_disk = 1G", "log = figures.log");
        evicted = LabNode.submitAsGiven(
                "executable = /usr/local/bin/workload\narguments = pagecache 3000 600\nshould_transfer_files = yes\ntransfer_output_files = \"\"\nrequest_disk = 1G");
        thrashing = submit("arguments = thrash 3000 200");
        overDisk = submit("arguments = deleted 3000 300");
        audited = submit("arguments = anon 3000 200", "My.Audited = true");
        exempt = submit("arguments = anon 3000 200", "My.Exempt = true");
        forging = submit("arguments = pagecache 3000 90", "My.SlotmeterHoldSubcode = 102");
        disliked = submit("arguments = anon 3000 1", "My.Disliked = true");
    }

    @AfterAll
    static void remove() {
        LabNode.clear();
        run("rm " + CONFIG + "60-site.conf " + CONFIG + "*-slotmeter-*.conf");
        LabNode.restartCondor();
    }

    private static void awaitAd(String id, String constraint) {
        patiently()
                .alias(id + ": " + constraint)
                .until(() -> !run("condor_q -all -af ClusterId -constraint 'ClusterId == " + id.replace(".0", "")
                                + " && " + constraint + "'")
                        .isEmpty());
    }

    private static String ad(String id, String attributes) {
        return run("condor_q " + id + " -af " + attributes);
    }

    @Test
    void figuresReachTheSlotTheJobTheHistoryAndTheLog() {
        String id = published;

        awaitAd(
                id,
                "SlotmeterMemoryUsage >= 50 && SlotmeterDiskUsage >= 300 * 1024 && MemoryUsage == SlotmeterMemoryUsage && ResidentSetSize > 300 * 1024");
        patiently()
                .until(
                        () -> succeeds(
                                "condor_status -constraint 'JobId == \"" + id
                                        + "\" && SlotmeterMemoryUsage >= 50 && SlotmeterAlerts == \"\" && SlotmeterMeasuredAt > 0 && SiteProbe == 42' -af Name | grep slot"));
        assertThat(run("condor_status -constraint PartitionableSlot -af SlotmeterMemoryUsage"))
                .isEqualTo("undefined");
        run("touch " + LabNode.HOME + "/done-"
                + awaitJob(id, job -> true).identity().pid());

        patiently()
                .untilAsserted(() -> assertThat(run("condor_history " + id + " -af SlotmeterMemoryUsage MemoryUsage"))
                        .matches("(5\\d) \\1"));
        assertThat(run("cat " + LabNode.HOME + "/figures.log"))
                .containsPattern("SlotmeterMemory +: +5\\d")
                .containsPattern("Memory \\(MB\\) +: +5\\d ");
    }

    @Test
    void aDefaultRequestSurvivesThreeEvictions() {
        String id = evicted;

        for (int run = 1; run <= 3; run++) {
            awaitAd(
                    id,
                    "JobStatus == 2 && NumJobStarts == " + run
                            + " && SlotmeterFreshUsage == 1 && SlotmeterDiskUsage >= 600 * 1024 && ResidentSetSize >= 120 * 1024");
            int runs = run;
            patiently()
                    .until(() -> LabNode.jobs().stream()
                                    .filter(job -> job.identity().id().equals(id)
                                            && Sizes.orZero(job.sample().disk().usedBytes()) >= 600 * MIB)
                                    .count()
                            == runs);
            assertThat(ad(id, "MemoryProvisioned")).isEqualTo("128");
            run("condor_vacate_job " + id);
        }
        awaitAd(id, "NumJobStarts == 4");
        assertThat(ad(id, "MemoryProvisioned")).isEqualTo("128");
    }

    @Test
    void onlyJobsTrulyOverTheirSlotsAreHeldAndTheSitesPolicyStillWorks() {

        Stream.of(thrashing, overDisk, disliked).forEach(id -> awaitAd(id, "JobStatus == 5"));
        assertThat(ad(thrashing, "HoldReasonCode HoldReasonSubCode HoldReason"))
                .matches(
                        "21 102 .*slotmeter: the job .*holds \\d+ MiB .* in a slot of 128 MiB. Resubmit it with request_memory = 256");
        assertThat(ad(overDisk, "HoldReasonSubCode HoldReason")).matches("104 .*Resubmit it with request_disk = 384M");
        assertThat(ad(disliked, "HoldReasonSubCode HoldReason")).matches("7 .*the site dislikes it");
        assertThat(LabNode.awaitEnd(thrashing).ending())
                .extracting(Ending::kind, Ending::holdCode, Ending::holdSubcode)
                .containsExactly(Ending.Kind.HOLD, 21, 102);
        assertThat(LabNode.awaitEnd(overDisk).ending().holdSubcode()).isEqualTo(104);
        assertThat(LabNode.awaitEnd(disliked).ending().holdSubcode()).isNull();

        Stream.of(audited, exempt)
                .forEach(
                        id -> awaitAd(
                                id,
                                "regexp(\"request_memory\", SlotmeterWouldHoldUsage) && regexp(\"over-request\", SlotmeterAlertsUsage)"));
        assertThat(Stream.of(audited, exempt, forging).map(id -> ad(id, "JobStatus")))
                .containsOnly("2");
    }

    @Test
    @Order(Integer.MAX_VALUE) // A stale figure would let a request grow in the other tests.
    void aStoppedAgentsFiguresGoStaleAndHoldNobody() {
        String id = exempt;
        awaitAd(id, "MemoryUsage >= 200 && SlotmeterWouldHoldUsage =!= undefined");

        run("systemctl stop slotmeter-agent; touch -d '-3 minutes' /run/slotmeter/startd.ads");
        try {
            awaitAd(id, "SlotmeterFreshUsage == 0 && MemoryUsage == (ResidentSetSize + 1023) / 1024");
            // The hold policy's own expression, for a job that is not exempt, on the live slot ad.
            String holds =
                    "condor_status -direct \"$(head -1 /var/log/condor/.startd_address)\" -constraint 'JobId == \"" + id
                            + "\"' -af SlotmeterHoldSubcode \"$(condor_config_val SLOTMETER_HOLDS)\"";
            assertThat(run(holds)).isEqualTo("102 false");
            LabNode.startAgent();
            patiently().untilAsserted(() -> assertThat(run(holds)).isEqualTo("102 true"));
        } finally {
            if (!succeeds("systemctl -q is-active slotmeter-agent")) {
                LabNode.startAgent();
            }
        }
    }
}
