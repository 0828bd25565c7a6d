package org.slotmeter.advice.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.advice.explain.Explained.explain;
import static org.slotmeter.htcondor.Samples.archive;
import static org.slotmeter.htcondor.Samples.jobAd;

import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotmeter.advice.request.Advice;
import org.slotmeter.advice.request.AdviceQuery;
import org.slotmeter.advice.request.Adviser;

/** Jobs that were rescued by a retry, as HTCondor 25.14.1 shows them. The last sample of each was 400 MiB. */
class RetriesTest {
    private static final String WAITING =
            "JobStatus = 1; NumJobStarts = 1; VacateReasonCode = 34; VacateReasonSubCode = 102; ";
    private static final String ONCE = "NumVacatesByReason = [ JobOutOfResources = 1 ]; ";

    private static String ad(String attributes) {
        return jobAd(1, "MemoryUsage = 400; DiskUsage = 1000; CondorVersion = \"25.14.1\"; " + attributes);
    }

    private static Advice advice(String ad) {
        return Adviser.advise(archive(ad), UnaryOperator.identity(), AdviceQuery.DEFAULT)
                .groups()
                .get(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                WAITING
                        + "RequestMemory = 4096; VacateReason = \"over cgroup memory limit of 2048 megabytes\" | at a limit of 2048 MiB",
                WAITING + "RequestMemory = 4096; MemoryProvisioned = 2048 | at a limit of 2048 MiB",
                "JobStatus = 4; NumVacatesByReason = [ StartdHeldJob = 2 ]; RetryRequestMemory = { 2048, 4096 }; RequestMemory = 4096"
                        + " | 2 times, last at a limit of 2048 MiB",
                "JobStatus = 4; " + ONCE
                        + "NextRequestMemory = RequestMemory * 2; RequestMemory = 4096 | at a limit of 2048 MiB",
                "JobStatus = 4; " + ONCE + "RequestMemory = 2304 | at a limit that these files do not give",
                "JobStatus = 2; " + ONCE + "RequestMemory = 2304 | at a limit that these files do not give"
            })
    void aJobKilledAt2048IsSaidToHaveBeenAndIsNeverAdvisedLess(String attributes, String words) {
        assertThat(explain(ad(attributes)).get(0).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.cause()).isEqualTo("killed-at-limit");
            assertThat(finding.explanation()).contains("for its memory", words);
        });
        assertThat(advice(ad(attributes)).requestMemoryMib()).isGreaterThan(2048);
        assertThat(advice(ad(attributes)).killedRuns()).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NumVacatesByReason = [ ScheddVacate = 3 ]; RetryRequestMemory = { 2048, 4096 }",
                "NumVacatesByReason = [ StartdHeldJob = 1 ]; NumHoldsByReason = [ StartdHeldJob = 1 ]; RetryRequestMemory = { 2048 }",
                "NumVacatesByReason = [ StartdHeldJob = 1 ]"
            })
    void otherVacatesAreNoKills(String attributes) {
        assertThat(advice(ad("JobStatus = 4; RequestMemory = 512; " + attributes))
                        .killedRuns())
                .isZero();
    }

    @Test
    void aRetryForDiskRaisesTheDiskAloneAndIsOfferedAgain() {
        Advice advice =
                advice(ad("JobStatus = 4; " + ONCE + "TransformOnEvict = \"RequestDisk\"; RequestDisk = 819200"));

        assertThat(advice.killedRuns()).isZero();
        assertThat(advice.submitLines()).contains("request_disk = 1000MB", "retry_request_disk = 2000MB, 4000MB");
    }

    @Test
    void noRetryForDiskIsOfferedBeforeItExists() {
        assertThat(advice(ad("JobStatus = 4; CondorVersion = \"25.0.13\"")).linesToPaste())
                .contains("request_disk = 2MB")
                .noneMatch(line -> line.startsWith("retry_"));
    }

    @Test
    void aRequestForDiskCoversTheCommonFilesThatWereTakenOffTheSlot() {
        String job = "JobStatus = 4; RequestedCatalogs = { \"ClusterId_9\" }; RequestDisk = 225280; DiskProvisioned = ";

        assertThat(advice(ad(job + 20480)).requestDiskKib()).isGreaterThan(204_800 + 1000);
        assertThat(advice(ad(job + 225280)).requestDiskKib()).isNull();
    }
}
