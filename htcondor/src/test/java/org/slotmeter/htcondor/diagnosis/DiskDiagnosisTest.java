package org.slotmeter.htcondor.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.protocol.model.Sizes.GIB;
import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.htcondor.accounting.StartdModel;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Correction;

class DiskDiagnosisTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        // allocated, apparent, holes, linked, repeated, deleted and layer MiB; then HTCondor
        "plain,        800,  800,    0,   0,   0,   0,   0, 23.9.6,  true,   800,",
        "sparse,         1, 4096, 4095,   0,   0,   0,   0, 23.9.6,  true,  4096, SPARSE_FILES",
        "links,        100,  100,    0, 100, 900,   0,   0, 23.9.6,  true,  1000, HARD_LINKS",
        "links as 0,   100,  100,    0, 100, 900,   0,   0, 25.13.2, true,     1, HARD_LINKS",
        "small,         20,    1,    0,   0,   0,   0,   0, 23.9.6,  true,     1, SMALL_FILES",
        "deleted,        1,    1,    0,   0,   0, 300,   0, 23.9.6,  true,     1, DELETED_FILES",
        "layer,          1,    1,    0,   0,   0,   0, 200, 23.9.6,  true,     1, CONTAINER_OUTSIDE_JOB",
        "no transfer,  200,  200,    0,   0,   0,   0,   0, 23.9.6,  false,    1, NOT_MEASURED",
        "behind,       200,  200,    0,   0,   0,   0,   0, 23.9.6,  true,    50, STALE",
        "unknown,      200,  200,    0,   0,   0,   0,   0, 23.9.6,  true,   900, UNEXPLAINED",
        "negative,     200,  200,    0,   0,   0,   0,   0, 23.9.6,  true,    -5, IMPOSSIBLE_VALUE"
    })
    void namesTheCause(
            String name,
            long allocated,
            long apparent,
            long holes,
            long linked,
            long repeated,
            long deleted,
            long layer,
            String version,
            boolean measured,
            long reported,
            Cause expected) {
        DiskFootprint job = new DiskFootprint(
                allocated * MIB,
                apparent * MIB,
                holes * MIB,
                linked * MIB,
                repeated * MIB,
                1,
                0,
                null,
                deleted * MIB,
                layer * MIB);
        StartdModel model = new StartdModel(Version.find(version).orElseThrow(), Mode.CGROUP_V2);
        CheckedFigure figure = CheckedFigure.observed(reported * KIB, KIB, 100 * GIB, job.seenBy(model));

        assertThat(DiskDiagnosis.usage(figure, model, job, measured, job.seenBy(model)))
                .extracting(Correction::cause)
                .isEqualTo(Stream.ofNullable(expected).toList());
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "'common files, not counted', 200,    , 25.13.2,   1,",
        "'common files, counted',     200,    , 25.12.2, 201, HARD_LINKS",
        "a volume of its own,           0,   2, 25.13.2,   2,"
    })
    void filesThatAreNotTheJobsOwnAreNotItsUse(
            String name, long common, Long volume, String version, long reported, Cause expected) {
        DiskFootprint job = new DiskFootprint(
                MIB,
                (1 + common) * MIB,
                0,
                common * MIB,
                0,
                2,
                common * MIB,
                volume == null ? null : volume * MIB,
                0,
                0);
        StartdModel model = new StartdModel(Version.find(version).orElseThrow(), Mode.CGROUP_V2);

        assertThat(job.seenBy(model)).isEqualTo(reported * MIB);
        assertThat(DiskDiagnosis.usage(CheckedFigure.modelled(reported * MIB), model, job, true, reported * MIB))
                .extracting(Correction::cause)
                .isEqualTo(Stream.ofNullable(expected).toList());
    }
}
