package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotmeter.packaging.node.LabNode.DOCKER;
import static org.slotmeter.packaging.node.LabNode.HOME;
import static org.slotmeter.packaging.node.LabNode.awaitEnd;
import static org.slotmeter.packaging.node.LabNode.awaitJob;
import static org.slotmeter.packaging.node.LabNode.awaitUse;
import static org.slotmeter.packaging.node.LabNode.clear;
import static org.slotmeter.packaging.node.LabNode.hasCgroupV2;
import static org.slotmeter.packaging.node.LabNode.patiently;
import static org.slotmeter.packaging.node.LabNode.prepare;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.startAgent;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;
import static org.slotmeter.packaging.node.LabNode.submitUnder;
import static org.slotmeter.packaging.node.LabNode.succeeds;
import static org.slotmeter.protocol.model.Sizes.GIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sizes;

/** Real HTCondor jobs of every shape, as the collector gets them. */
@Tag("node")
class JobsIT {
    @BeforeEach
    void setUp() {
        prepare();
    }

    @AfterEach
    void tearDown() {
        clear();
    }

    @Test
    void pageCacheIsToldFromNeedUnderTheJobsRealName() {
        String id = submit(
                "arguments = pagecache 600 800",
                "request_memory = 1024",
                "accounting_group = physics",
                "batch_name = big files");

        JobRecord job = awaitJob(
                id,
                run -> run.sample().htcondor().origin() == Origin.OBSERVED
                        && Sizes.orZero(run.sample().htcondor().memoryUsageBytes()) > 800 * MIB);

        assertThat(job.identity())
                .extracting(Identity::verified, Identity::owner, Identity::group, Identity::name, Identity::batchName)
                .containsExactly(true, "alice", "physics", "workload", "big files");
        assertThat(job.identity().globalId() + " " + job.identity().slot() + "@localhost")
                .isEqualTo(run("condor_q " + id + " -af GlobalJobId RemoteHost"));
        assertThat(job.sample().memory().usedBytes()).isLessThan(16 * MIB);
        assertThat(job.sample().memory())
                .extracting(Memory::requestBytes, Memory::limitBytes)
                .containsExactly(GIB, GIB);
        assertThat(job.corrections())
                .extracting(Correction::attribute, Correction::cause)
                .contains(tuple("MemoryUsage", Cause.PAGE_CACHE));
        assertThat(run("slotmeter jobs"))
                .containsPattern(
                        id + " +workload +alice +" + job.identity().slot() + " .* 1024 MiB +8\\d\\d MiB .*page-cache");
    }

    @Test
    void namespacesChildCgroupsAndNoCgroupAtAllAreMeasuredAlike() {
        String withoutCgroup = submitUnder(
                "BASE_CGROUP =",
                () -> submitScript(
                        "(setsid /usr/local/bin/workload anon 600 50 &); exec /usr/local/bin/workload fork 600 100 3",
                        "request_memory = 256"));
        String contained =
                submitScript("exec /usr/bin/unshare -Urpfm --mount-proc /usr/local/bin/workload fork 600 100 2");
        String nested = submitScript("""
                mine=$(sed -n -e 's|.*:memory:|/sys/fs/cgroup/memory|p' -e 's|^0::\\(.*htcondor\\)|/sys/fs/cgroup\\1|p' /proc/self/cgroup)
                mkdir "$mine/inner" || exit
                (echo 0 >"$mine/inner/cgroup.procs"; exec /usr/local/bin/workload anon 600 60) &
                /usr/local/bin/workload anon 600 40""");

        assertThat(awaitUse(contained, 100).sample().processes()).isEqualTo(4);
        assertThat(awaitUse(nested, 100).sample().processes()).isEqualTo(3);
        assertThat(awaitUse(withoutCgroup, 150).sample().memory().source()).isEqualTo(MemorySource.PROC);
        JobRecord summed = awaitJob(
                withoutCgroup,
                job -> job.sample().htcondor().origin() == Origin.OBSERVED
                        && Sizes.orZero(job.sample().htcondor().memoryUsageBytes()) > 390 * MIB);
        assertThat(summed.corrections())
                .filteredOn(correction -> correction.attribute().equals("MemoryUsage"))
                .extracting(Correction::cause)
                .containsExactly(Cause.SHARED_PAGES);
    }

    @Test
    void eachWrapperGetsItsOwnContainerThroughARestartOfTheEngine() {
        String docker = "docker run --network none ";
        String first = submitScript(docker + "--rm lab /bin/workload anon 600 100");
        String second = submitScript(docker + "--rm lab /bin/workload anon 600 200");
        run(docker + "-d --name stranger lab /bin/workload anon 600 30");

        assertThat(containerOf(first).usedBytes() / MIB).isBetween(100L, 104L);
        assertThat(containerOf(second).evidence()).singleElement().asString().contains("image and command");
        assertThat(containerOf(second).usedBytes() / MIB).isBetween(200L, 204L);
        assertThat(run("curl -fs 127.0.0.1:9670/v1/status | jq -r '.unattributed_containers[].name'"))
                .isEqualTo("stranger");

        run("docker ps -q | xargs docker kill; systemctl restart docker");
        String detached = submitScript(docker + "-d lab /bin/workload anon 600 150; sleep 600");
        assertThat(containerOf(detached).usedBytes() / MIB).isBetween(150L, 154L);
    }

    /** Once the workload in it has stopped growing. */
    private static ContainerUse containerOf(String id) {
        long wanted = Long.parseLong(run("grep -oP 'anon 600 \\K\\d+' $(condor_q " + id + " -af Cmd)")) * MIB;
        List<ContainerUse> containers = awaitJob(
                        id,
                        job -> job.breakdown().containers().stream()
                                .anyMatch(each -> Sizes.orZero(each.usedBytes()) >= wanted))
                .breakdown()
                .containers();
        assertThat(containers).hasSize(1);
        return containers.get(0);
    }

    @Test
    void everyEndingIsToldApart() {
        String killed = submitUnder(
                "DISABLE_SWAP_FOR_JOB = true",
                () -> submitScript("sleep 5; exec /usr/local/bin/workload anon 600 3000"));
        String killedInDocker =
                submit(DOCKER, "executable = /bin/sh", "arguments = \"-c 'sleep 5; exec /bin/workload anon 600 600'\"");
        String failed = submitScript("sleep 3; exit 3");
        String removed = submit("arguments = anon 600 20");
        awaitUse(removed, 20);
        run("condor_rm " + removed);

        assertThat(awaitEnd(failed).ending())
                .extracting(Ending::kind, Ending::exitCode)
                .containsExactly(Ending.Kind.EXIT, 3);
        assertThat(awaitEnd(removed).ending().kind()).isEqualTo(Ending.Kind.EVICTION);
        JobRecord oom = awaitEnd(killed);
        assertThat(oom.ending())
                .extracting(Ending::kind, Ending::oomScope, Ending::holdCode)
                .containsExactly(Ending.Kind.OUT_OF_MEMORY, Ending.OomScope.JOB_LIMIT, 34);
        assertThat(oom.sample().memory().peakBytes()).isGreaterThanOrEqualTo(128 * MIB);
        if (hasCgroupV2()) {
            assertThat(oom.sample().activity().oomKills())
                    .as("seen in the kernel's counters")
                    .isPositive();
        }
        // This HTCondor's starter can linger for 40 minutes after it has held a Docker job.
        awaitJob(killedInDocker, job -> Sizes.orZero(job.sample().activity().oomKills()) > 0);
        patiently()
                .until(() ->
                        run("condor_q " + killedInDocker + " -af JobStatus").equals("5"));
        run("pkill -KILL -x condor_starter || true");
        assertThat(awaitEnd(killedInDocker).ending())
                .extracting(Ending::kind, Ending::oomScope)
                .containsExactly(Ending.Kind.OUT_OF_MEMORY, Ending.OomScope.JOB_LIMIT);
    }

    @Test
    void aRestartedAgentKeepsPeaksAndClosesWhatEndedMeanwhile() {
        String lasting = submitScript("/usr/local/bin/workload anon 600 100; exec /usr/local/bin/workload anon 600 20");
        run("pkill -P " + awaitUse(lasting, 100).identity().pid());
        String brief = submitScript("until test -e " + HOME + "/go-$$; do sleep 1; done; exit 7");
        JobRecord before = awaitJob(
                lasting,
                job -> Shipped.isAccurate(job.sample().memory().peakBytes(), 100)
                        && Shipped.isAccurate(job.sample().memory().usedBytes(), 20));
        int briefPid = awaitJob(
                        brief,
                        job -> job.identity().verified() && job.identity().pid() != null)
                .identity()
                .pid();

        run("systemctl kill -s KILL slotmeter-agent; systemctl stop slotmeter-agent; touch " + HOME + "/go-"
                + briefPid);
        patiently().until(() -> succeeds("grep -q '#" + brief + "#' /var/log/condor/startd_history"));
        run("systemctl reset-failed");
        startAgent();

        assertThat(awaitEnd(brief).ending())
                .extracting(Ending::kind, Ending::exitCode, Ending::witnessed)
                .containsExactly(Ending.Kind.EXIT, 7, false);
        long reports = awaitJob(lasting, job -> true).samples();
        JobRecord after = awaitJob(lasting, job -> job.samples() > reports);
        assertThat(after.key()).isEqualTo(before.key());
        assertThat(after.sample().memory().peakBytes())
                .isEqualTo(before.sample().memory().peakBytes());
    }
}
