package org.slotmeter.htcondor.ads;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotmeter.htcondor.classad.LongAds;

class AdsTest {
    @ParameterizedTest
    @CsvSource({
        "physics.cms.ada@example.org, ada, physics.cms",
        "physics.a.lovelace, a.lovelace, physics",
        "physics.robot, ada, physics",
        "physics, ada, physics",
        "ada@example.org, ada,"
    })
    void theGroupIsTheAccountingNameWithoutItsUser(String accountingGroup, String owner, String group) {
        assertThat(Names.group(accountingGroup, owner)).isEqualTo(group);
    }

    @Test
    void aRunThatHTCondorStoppedHasNoTicketOfItsOwn() {
        String killed = "ExitBySignal = true\nExitSignal = 15\nCompletionDate = 1798204449\n";

        assertThat(FinishedRun.of(LongAds.parseOne(killed)).ofItsOwnAccord()).isFalse();
        assertThat(FinishedRun.of(LongAds.parseOne(killed + "ToE = [ How = \"OF_ITS_OWN_ACCORD\"; Who = \"itself\" ]")))
                .extracting(FinishedRun::ofItsOwnAccord, FinishedRun::signal, FinishedRun::exitCode)
                .containsExactly(true, 15, null);
    }

    @Test
    void aHoldBelongsToTheStarterThatLoggedIt() {
        String log = """
                12/25/26 13:13:45 (pid:1255) Job was held due to OOM event: Job has gone over cgroup memory limit of 128 megabytes.
                12/25/26 13:13:46 (pid:1255) Hold all jobs
                12/25/26 13:16:06 (pid:1927) Hold all jobs
                12/25/26 13:17:00 (pid:1930) About to exec /bin/echo (pid:1930) Hold all jobs
                """;

        assertThat(StarterLog.of(log, 1255).hold())
                .isEqualTo(new Hold(34, "Job has gone over cgroup memory limit of 128 megabytes."));
        assertThat(StarterLog.of(log, 1927).hold().code()).isEqualTo(21);
        assertThat(StarterLog.of(log, 1930)).isEqualTo(StarterLog.SILENT);
    }

    @Test
    void anExitCountsOnlyIfHTCondorDidNotAskForIt() {
        String exit = "12/25/26 14:40:00 (pid:41) Process exited, pid=42, status=3\n";
        String shutdown = "12/25/26 14:40:00 (pid:41) ShutdownGraceful all jobs.\n";

        assertThat(StarterLog.of(exit + shutdown, 41).waitStatus()).isEqualTo(3 << 8);
        assertThat(StarterLog.of(shutdown + exit, 41).waitStatus()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "1, 'RequestMemory,MemoryUsage', true",
        "512, 'RequestMemory,MemoryUsage', false",
        "1, RequestMemory, false"
    })
    void aDefaultRequestIsRecognisedThoughTheStarterHasEvaluatedIt(int request, String significant, boolean follows) {
        String ad = "ImageSize = 1000\nRequestMemory = " + request + "\nAutoClusterAttrs = \"" + significant + "\"";

        assertThat(JobAd.of(LongAds.parseOne(ad)).memoryRequestFollowsUsage()).isEqualTo(follows);
    }
}
