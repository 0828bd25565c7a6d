package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.slotmeter.packaging.node.LabNode.DOCKER;
import static org.slotmeter.packaging.node.LabNode.awaitEnd;
import static org.slotmeter.packaging.node.LabNode.clear;
import static org.slotmeter.packaging.node.LabNode.hasCgroupV2;
import static org.slotmeter.packaging.node.LabNode.prepare;
import static org.slotmeter.packaging.node.LabNode.run;
import static org.slotmeter.packaging.node.LabNode.submit;
import static org.slotmeter.packaging.node.LabNode.submitScript;
import static org.slotmeter.packaging.node.LabNode.submitUnder;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.htcondor.accounting.Footprint;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.htcondor.accounting.StartdModel;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** Runs 22 jobs of known size under real HTCondor, and prints the table of docs/accuracy.md. */
@Tag("node")
@Tag("accuracy")
class AccuracyIT {
    private static final int HOLD = 40;
    private static final String ROOMY_DISK = "request_disk = 900M";

    /**
     * A job of known size.
     *
     * @param cause what slotmeter must say of HTCondor's figure; null where that is right
     */
    private record Case(String name, boolean disk, double truthMib, Cause cause) {
        boolean isBrief() {
            return name.startsWith("leak") || name.startsWith("spike");
        }
    }

    private final Map<Case, String> submitted = new LinkedHashMap<>();
    private boolean v2;

    private static String workload(String mode, int requestMib, String... lines) {
        return submit(
                "arguments = " + mode.replaceFirst(" ", " " + HOLD + " "),
                "request_memory = " + requestMib,
                ROOMY_DISK,
                String.join("\n", lines));
    }

    private static String leak() {
        return submit("arguments = leak 60 5", "request_memory = 384");
    }

    private void memory(String name, double truthMib, Cause cause, Supplier<String> submit) {
        submitted.put(new Case(name, false, truthMib, cause), submit.get());
    }

    private void disk(String name, double truthMib, Cause cause, Supplier<String> submit) {
        submitted.put(new Case(name, true, truthMib, cause), submit.get());
    }

    @BeforeEach
    void setUp() {
        prepare();
        v2 = hasCgroupV2();
        run("""
                docker image inspect lab-writable >/dev/null 2>&1 && exit
                docker run --network none --name seed lab mkdir -m 777 /data
                docker commit seed lab-writable
                docker rm seed""");
    }

    @AfterEach
    void tearDown() {
        clear();
    }

    @Test
    void everyJobOfKnownSizeIsMeasuredAndEveryDifferenceExplained() {
        memory(
                "leak, 300 s updates",
                300,
                Cause.MISSED_PEAK,
                () -> submitUnder("STARTER_UPDATE_INTERVAL = 300", AccuracyIT::leak));
        memory("anon", 400, null, () -> workload("anon 400", 512));
        memory("fork, 8 children", 400, null, () -> workload("fork 400 8", 512));
        memory("reserve 8 GiB", 100, null, () -> workload("reserve 100", 256));
        memory("shm, 4 children", 300, null, () -> workload("shm 300 4", 384));
        memory("tmpfs", 300, null, () -> workload("tmpfs 300", 384));
        memory("daemonize", 300, null, () -> workload("daemonize 300", 384));
        memory("leak", 300, null, AccuracyIT::leak);
        memory("Docker universe", 300, v2 ? Cause.NOT_MEASURED : null, () -> workload("anon 300", 512, DOCKER));
        memory(
                "wrapper calls docker run",
                300,
                Cause.CONTAINER_OUTSIDE_JOB,
                () -> submitScript(
                        "docker run --rm --network none lab /bin/workload anon " + HOLD + " 300",
                        "request_memory = 384"));
        memory(
                "spike, 50 + 100",
                150,
                Cause.MISSED_PEAK,
                () -> submit("arguments = spike 15 100 30", "request_memory = 256"));
        submitted.values().forEach(LabNode::awaitEnd);

        memory("pagecache 800, slot 1024", 1, Cause.PAGE_CACHE, () -> workload("pagecache 800", 1024));
        submitted.put(
                new Case("plain file", true, 800, null),
                List.copyOf(submitted.values()).get(submitted.size() - 1));
        memory("pagecache 800, slot 128", 1, Cause.PAGE_CACHE, () -> workload("pagecache 800", 128));
        memory("anon, slot 128 (swaps)", 400, Cause.SWAP_MISSED, () -> workload("anon 400", 128));
        disk("sparse file", 1, Cause.SPARSE_FILES, () -> workload("sparse 4096", 128));
        disk("one file, 10 hard links", 100, Cause.HARD_LINKS, () -> workload("hardlinks 100 10", 128));
        disk("5000 one-byte files", 19.7, Cause.SMALL_FILES, () -> workload("smallfiles 5000", 128));
        disk("deleted but open", 300, Cause.DELETED_FILES, () -> workload("deleted 300", 128));
        disk(
                "scratch, file transfer off",
                200,
                Cause.NOT_MEASURED,
                () -> submitScript(
                        "cd $_CONDOR_SCRATCH_DIR; exec workload pagecache " + HOLD + " 200",
                        "should_transfer_files = no",
                        ROOMY_DISK,
                        "environment = PATH=/usr/local/bin"));
        disk(
                "container's own layer",
                200,
                Cause.CONTAINER_OUTSIDE_JOB,
                () -> submit(
                        DOCKER,
                        "docker_image = lab-writable",
                        ROOMY_DISK,
                        "executable = /bin/sh",
                        "arguments = \"-c 'cd /data; exec /bin/workload pagecache " + HOLD + " 200'\""));
        memory("thrash, slot 256", 400, Cause.SWAP_MISSED, () -> workload("thrash 400", 256));

        Map<Case, JobRecord> results = new LinkedHashMap<>();
        submitted.forEach((each, id) -> results.put(each, awaitEnd(id)));
        print(results);
        assertThat(results).hasSize(22);
        SoftAssertions.assertSoftly(softly -> results.forEach((each, job) -> check(softly, each, job)));
    }

    private void check(SoftAssertions softly, Case each, JobRecord job) {
        Long measured = measured(each, job);
        boolean accurate = each.isBrief()
                ? measured != null && Math.abs((double) measured / MIB - each.truthMib()) <= each.truthMib() / 10
                : Shipped.isAccurate(measured, each.truthMib());
        softly.assertThat(accurate)
                .as("%s is measured right: %s", each.name(), job)
                .isTrue();
        softly.assertThat(job.identity())
                .extracting(Identity::verified, Identity::owner)
                .as(each.name())
                .containsExactly(true, "alice");
        softly.assertThat(job.ending())
                .extracting(Ending::kind, Ending::exitCode)
                .as(each.name())
                .containsExactly(Ending.Kind.EXIT, 0);
        softly.assertThat(job.sample().htcondor().origin()).as(each.name()).isEqualTo(Origin.OBSERVED);
        softly.assertThat(job.corrections())
                .extracting(Correction::cause)
                .as(each.name())
                .doesNotContain(Cause.UNEXPLAINED, Cause.IMPOSSIBLE_VALUE);

        if (!each.name().matches("leak.*|thrash.*|.*swaps.*")) {
            softly.assertThat(LabNode.alertsOf(job.identity().id()))
                    .extracting(Alert::kind)
                    .as("alerts of %s", each.name())
                    .isSubsetOf("startd-wrong");
        }

        // By luck, HTCondor can sample inside the spike; or miss a leak's last seconds.
        Long reported = reported(each, job);
        boolean wrong = Math.abs(Sizes.orZero(reported) - Sizes.orZero(measured))
                > Math.max(16 * MIB, Sizes.orZero(measured) / 10);
        Cause expected = each.isBrief() ? wrong ? Cause.MISSED_PEAK : null : each.cause();
        softly.assertThat(causes(each, job).findFirst())
                .as("cause for %s: %s", each.name(), job)
                .isEqualTo(Optional.ofNullable(expected));
        if (!each.disk() && !each.isBrief()) {
            softly.assertThat(Sizes.orZero(reported))
                    .as("the model of HTCondor for %s", each.name())
                    .isCloseTo(modelled(each, job), within(16 * MIB + Sizes.orZero(reported) / 10));
        }
    }

    /** What the table of versions says that this HTCondor makes of the job at its largest. */
    private long modelled(Case each, JobRecord job) {
        Memory memory = LabNode.samplesOf(job.key()).stream()
                .map(Sample::memory)
                .max(Comparator.comparingLong(sample -> Sizes.orZero(sample.cgroupBytes())))
                .orElseThrow();
        long containers = each.cause() == Cause.CONTAINER_OUTSIDE_JOB ? Math.round(each.truthMib() * MIB) : 0;
        Charge charge = new Charge(
                memory.anonymousBytes() - containers,
                memory.sharedBytes(),
                memory.swapBytes(),
                Sizes.orZero(memory.kernelBytes()),
                memory.cacheBytes(),
                0,
                0);
        Mode mode = each.name().startsWith("Docker")
                ? v2 ? Mode.DOCKER_V2 : Mode.DOCKER_V1
                : v2 ? Mode.CGROUP_V2 : Mode.CGROUP_V1;
        return new StartdModel(Version.find(run("condor_version")).orElseThrow(), mode)
                .formula()
                .value(new Footprint(charge, Charge.NONE, 0, 0, 0, 0));
    }

    private static Long measured(Case each, JobRecord job) {
        return each.disk()
                ? job.sample().disk().peakBytes()
                : job.sample().memory().peakBytes();
    }

    private static Long reported(Case each, JobRecord job) {
        return each.disk()
                ? job.sample().htcondor().diskUsageBytes()
                : job.sample().htcondor().memoryUsageBytes();
    }

    private static Stream<Cause> causes(Case each, JobRecord job) {
        return job.corrections().stream()
                .filter(correction -> correction.attribute().equals(each.disk() ? "DiskUsage" : "MemoryUsage"))
                .map(Correction::cause);
    }

    private void print(Map<Case, JobRecord> results) {
        System.out.printf(
                "%nMiB, cgroup %s%n%n| Job | Of | Truth | HTCondor | slotmeter | Cause |%n|---|---|--:|--:|--:|---|%n",
                v2 ? "v2" : "v1");
        results.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getKey().disk()))
                .forEach(entry -> {
                    Case each = entry.getKey();
                    JobRecord job = entry.getValue();
                    System.out.printf(
                            "| %s | %s | %s | %s | %s | %s |%n",
                            each.name(),
                            each.disk() ? "disk" : "memory",
                            mib((long) (each.truthMib() * MIB)),
                            mib(reported(each, job)),
                            mib(measured(each, job)),
                            causes(each, job)
                                    .map(cause -> "`" + cause.label() + "`")
                                    .collect(Collectors.joining(", ")));
                });
    }

    private static String mib(Long bytes) {
        return bytes == null
                ? "none"
                : String.format(Locale.ROOT, bytes < 30 * MIB ? "%.1f" : "%.0f", (double) bytes / MIB);
    }
}
