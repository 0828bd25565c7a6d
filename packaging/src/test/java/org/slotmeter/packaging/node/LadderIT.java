package org.slotmeter.packaging.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slotmeter.htcondor.advice.Advice;
import org.slotmeter.htcondor.advice.AdviceReport;
import org.slotmeter.htcondor.advice.Ladder;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.model.Ending;

/** The advised lines, under the real condor_submit and startd. */
@Tag("node")
class LadderIT {
    private static final String SETTINGS = "/etc/condor/config.d/91-ladder.conf";
    private static final String LOG = LabNode.HOME + "/ladder.log";
    private static final String PAST_JOB = "ClusterId = 1\nJobStatus = 4\nMemoryUsage = 100\nDiskUsage = 50000\n";

    @BeforeEach
    void setUp() {
        LabNode.prepare();
        // With swap, a job that is too large crawls rather than being held.
        LabNode.write(
                SETTINGS, "DISABLE_SWAP_FOR_JOB = true\nPERIODIC_EXPR_INTERVAL = 2\nPERIODIC_EXPR_TIMESLICE = 0.5");
        LabNode.run("rm -f " + LOG + "; condor_reconfig");
    }

    @AfterEach
    void tearDown() {
        LabNode.run("rm -f " + SETTINGS + "; condor_reconfig");
        LabNode.clear();
    }

    @Test
    void aJobClimbsUntilItFitsAndOneThatNeverFitsStaysHeld() {
        Advice advice = Shipped.parse(here(PAST_JOB, "advise", "--largest-slot", "384"), AdviceReport.class)
                .groups()
                .get(0);
        assertThat(advice.ladder()).isEqualTo(new Ladder(128, List.of(256L, 384L)));
        String lines = String.join("\n", advice.olderSubmitLines()) + "\nlog = " + LOG;

        String fits = LabNode.submit("arguments = anon 5 300", lines);
        String tooLarge = LabNode.submit("arguments = anon 600 900", lines);
        LabNode.patiently()
                .until(() -> LabNode.succeeds("grep -q ^005 " + LOG + " && condor_q " + tooLarge
                        + " -af JobStatus NumHolds | grep -qx '5 3'"));

        for (String id : List.of(fits, tooLarge)) {
            assertThat(LabNode.run("grep -A7 '^001 (0*" + id + "00' " + LOG + " | awk '$1 == \"Memory\" { print $3 }'")
                            .lines())
                    .containsExactly("128", "256", "384");
        }
        assertThat(LabNode.run("condor_q " + tooLarge + " -af PeriodicRelease")).isEqualTo("false");
        for (String form : List.of("-long", "-long:new", "-json", "-xml")) {
            JsonNode held =
                    Shipped.parse(here(LabNode.run("condor_q " + tooLarge + " " + form), "explain"), JsonNode.class);
            assertThat(held.get("problems")).as(form).isEmpty();
            assertThat(held.at("/jobs/0/findings/0/explanation").asText())
                    .as(form)
                    .contains("at a limit of 384 MiB");
        }
        LabNode.awaitJob(fits, run -> run.ending() != null && run.ending().kind() == Ending.Kind.EXIT);
        assertThat(LabNode.run("slotmeter explain --url 127.0.0.1:9672 --job " + fits + " " + LOG))
                .contains("completed, 3 runs", "measured by slotmeter", "killed-at-limit (proven)");
    }

    /** Runs the program outside the guest, where it is quick. */
    private static String here(String input, String... arguments) {
        Shipped.Result result = Shipped.execute(
                input,
                Stream.of(List.of(Shipped.LAUNCHER), List.of(arguments), List.of("--json", "-"))
                        .flatMap(List::stream)
                        .toList());
        assertThat(result.status()).as(result.err()).isZero();
        return result.out();
    }
}
