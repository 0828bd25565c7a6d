package org.slotmeter.htcondor.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.protocol.model.Sizes.GIB;
import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.htcondor.accounting.Footprint;
import org.slotmeter.htcondor.accounting.Formula;
import org.slotmeter.htcondor.ads.ReportedUsage;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;

class MemoryDiagnosisTest {
    private static final long HOST = 64 * GIB;

    private static Charge charge(long anonymous, long shared, long swap, long cache) {
        return new Charge(anonymous * MIB, shared * MIB, swap * MIB, 0, cache * MIB, 0, 0);
    }

    private static Footprint footprint(Charge tracked, long rssMib) {
        return new Footprint(tracked, Charge.NONE, Charge.NONE, rssMib * MIB, 0, 0, rssMib * MIB);
    }

    private static MemoryHistory job(Charge tracked, long rssMib) {
        return MemoryHistory.EMPTY.with(footprint(tracked, rssMib));
    }

    /** Each cause with the MiB that it explains. */
    private static List<String> causes(long reportedMib, Formula formula, MemoryHistory job) {
        CheckedFigure figure = CheckedFigure.observed(reportedMib, MIB, HOST, job.highestValue(formula));
        return MemoryDiagnosis.usage(figure, formula, job, false, false).stream()
                .map(c -> c.cause().label() + " " + c.explainedBytes() / MIB)
                .toList();
    }

    @Test
    void aFigureWithinTenPercentOrSixteenMebibytesIsLeftAlone() {
        assertThat(causes(439, Formula.WHOLE_CHARGE, job(charge(400, 0, 0, 39), 400)))
                .isEmpty();
        assertThat(causes(17, Formula.WHOLE_CHARGE, job(charge(1, 0, 0, 16), 1)))
                .isEmpty();
        assertThat(causes(441, Formula.WHOLE_CHARGE, job(charge(400, 0, 0, 41), 400)))
                .containsExactly("page-cache 41");
    }

    @Test
    void summedRssRepeatsSharedPagesEvenPastTheHostsMemory() {
        assertThat(causes(1200, Formula.SUMMED_RSS, job(charge(300, 0, 0, 0), 1200)))
                .containsExactly("shared-pages 900");
        assertThat(causes(300_000, Formula.SUMMED_RSS, job(charge(3000, 0, 0, 0), 300_000)))
                .containsExactly("shared-pages 297000");
    }

    @Test
    void cacheThatHasSinceBeenDroppedStillExplainsThePeak() {
        MemoryHistory job = job(charge(1, 0, 0, 823), 1).with(footprint(charge(2, 0, 0, 0), 2));

        assertThat(causes(824, Formula.WHOLE_CHARGE, job)).containsExactly("page-cache 822");
    }

    @Test
    void eachPartOfAShortfallGetsItsOwnCause() {
        assertThat(causes(100, Formula.ANONYMOUS, job(charge(100, 300, 200, 0), 100)))
                .containsExactly("shared-memory-missed 300", "swap-missed 200");
    }

    @Test
    void aWrappersContainerIsOutsideTheJob() {
        MemoryHistory job = MemoryHistory.EMPTY.with(
                new Footprint(charge(11, 0, 0, 0), Charge.NONE, charge(300, 0, 0, 0), 0, 0, 0, 0));

        assertThat(causes(11, Formula.WHOLE_CHARGE, job)).containsExactly("container-outside-job 300");
    }

    @Test
    void aPeakThatPassedIsMissedAndOneThatLastsIsOnlyStale() {
        MemoryHistory high = job(charge(150, 0, 0, 0), 150);

        assertThat(causes(50, Formula.WHOLE_CHARGE, high)).containsExactly("stale 100");
        assertThat(causes(50, Formula.WHOLE_CHARGE, high.with(footprint(charge(50, 0, 0, 0), 50))))
                .containsExactly("missed-peak 100");
    }

    @Test
    void dockerOnCgroupV2IsNotMeasured() {
        assertThat(causes(0, Formula.NOTHING, job(charge(300, 0, 0, 0), 300))).containsExactly("not-measured 300");
    }

    @Test
    void theScheddsRoundingIsRecognised() {
        Charge justOverAStep = new Charge(5_000_001 * KIB, 0, 0, 0, 0, 0, 0);

        assertThat(causes(7325, Formula.WHOLE_CHARGE, job(justOverAStep, 0))).containsExactly("rounded-up 2442");
    }

    @Test
    void aSitesOwnFormulaIsRecognisedAndAnythingElseIsUnexplained() {
        MemoryHistory job = job(charge(100, 0, 0, 700), 100);

        assertThat(causes(800, Formula.ANONYMOUS_AND_SHARED, job)).containsExactly("page-cache 700");
        assertThat(causes(3000, Formula.ANONYMOUS_AND_SHARED, job)).containsExactly("unexplained 2900");
    }

    @ParameterizedTest
    @ValueSource(longs = {133_664_575, -1, -2_147_483_648L, 1L << 44, Long.MAX_VALUE, Long.MIN_VALUE, 65_537})
    void anImpossibleFigureIsNeverASize(long mib) {
        CheckedFigure figure = CheckedFigure.observed(mib, MIB, HOST, 100 * MIB);

        assertThat(MemoryDiagnosis.usage(figure, Formula.WHOLE_CHARGE, job(charge(100, 0, 0, 0), 100), false, false))
                .singleElement()
                .satisfies(c -> {
                    assertThat(c.cause()).isEqualTo(Cause.IMPOSSIBLE_VALUE);
                    assertThat(c.reportedBytes()).isNull();
                    assertThat(c.explanation()).contains(Long.toString(mib));
                });
    }

    @Test
    void wrappedAndCappedCountersAreImpossibleEvenWhereTheyWouldFit() {
        long tebibyte = 1024 * GIB;

        assertThat(CheckedFigure.observed(1L << 30, KIB, 8 * tebibyte, 5 * tebibyte)
                        .impossibility())
                .contains("wrapped");
        assertThat(CheckedFigure.observed(2_147_483_647L, KIB, 8 * tebibyte, GIB)
                        .impossibility())
                .contains("limit");
        assertThat(CheckedFigure.observed(2_147_483_647L, KIB, 8 * tebibyte, 2 * tebibyte)
                        .impossibility())
                .isNull();
        assertThat(MemoryDiagnosis.checkUsage(new ReportedUsage(0L, -1L, null, null), HOST, 0)
                        .impossibility())
                .contains("negative");
    }

    @Test
    void imageSizeIsCorrectedForAddressSpaceAndUnitButNotForTheStarter() {
        MemoryHistory job = job(charge(100, 0, 0, 0), 101);
        Function<Long, List<Cause>> causes =
                kib -> MemoryDiagnosis.imageSize(CheckedFigure.observed(kib, KIB, HOST, 0), job, 24 * MIB).stream()
                        .map(Correction::cause)
                        .toList();

        assertThat(causes.apply(125 * KIB)).isEmpty();
        assertThat(causes.apply(8216 * KIB)).containsExactly(Cause.VIRTUAL_SIZE);
        assertThat(causes.apply(100L)).containsExactly(Cause.WRONG_UNIT);
    }
}
