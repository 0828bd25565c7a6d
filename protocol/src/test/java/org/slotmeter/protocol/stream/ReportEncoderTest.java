package org.slotmeter.protocol.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.SampleCodec;
import org.slotmeter.protocol.wire.Wire;

class ReportEncoderTest {
    private final ReportEncoder encoder = new ReportEncoder("node7", 1);

    private static Wire.Job.Builder job(long number) {
        return JobCodec.encode(Jobs.running("k", number)).toBuilder().setBreakdown(breakdown(1, number));
    }

    private static Wire.Breakdown.Builder breakdown(int pid, long used) {
        return Wire.Breakdown.newBuilder()
                .addLargestProcesses(
                        Wire.Breakdown.Process.newBuilder().setPid(pid).setUsedBytes(used));
    }

    /** What travels besides the sample. */
    private String send(Wire.Job.Builder job) {
        Wire.Report report = encoder.encode(List.of(job.build())).get(0).getReports(0);
        Wire.Job sent = report.getJob();
        return ((report.getEssential() ? "essential " : "")
                        + (sent.hasIdentity() ? "identity " : "")
                        + (sent.hasCorrections() ? "corrections " : "")
                        + (sent.hasBreakdown() ? "breakdown" : ""))
                .strip();
    }

    @Test
    void firstAndLastReportsAreWholeAndEssential() {
        assertThat(send(job(1))).isEqualTo("essential identity corrections breakdown");
        assertThat(send(job(2))).isEmpty();
        assertThat(send(job(3).setEnding(Wire.Ending.getDefaultInstance())))
                .isEqualTo("essential identity corrections breakdown");
    }

    @Test
    void aPartTravelsWhenItChanges() {
        send(job(1));

        assertThat(send(job(2).setCorrections(JobCodec.encode(Jobs.full()).getCorrections())))
                .isEqualTo("corrections");
        assertThat(send(job(3))).isEqualTo("corrections");
        assertThat(send(job(4).setBreakdown(breakdown(2, 0)))).isEqualTo("breakdown");
        assertThat(send(job(5).setIdentity(Wire.Identity.newBuilder().setId("42.0"))))
                .startsWith("essential identity");
    }

    @Test
    void theBreakdownFollowsALargeMoveOfMemory() {
        send(job(1));

        assertThat(send(job(2).setSample(SampleCodec.encode(Jobs.sample(Jobs.START, 20_000, 2 * Sizes.GIB)))))
                .isEqualTo("breakdown");
    }

    @Test
    void everythingIsRepeatedNowAndThenAndAfterAReconnection() {
        send(job(1));

        assertThat(send(job(61))).isEqualTo("identity corrections breakdown");
        assertThat(send(job(62))).isEmpty();
        encoder.describeAgain();
        assertThat(send(job(63))).isEqualTo("identity corrections breakdown");
    }

    @Test
    void aLargeRoundIsSplitIntoAdjoiningBatches() {
        List<Wire.Batch> batches = encoder.encode(IntStream.range(0, 1000)
                .mapToObj(i -> job(1).setKey("k" + i).build())
                .toList());

        assertThat(batches)
                .hasSizeGreaterThan(1)
                .allMatch(batch -> Protocol.flawOf(batch).isEmpty());
        assertThat(batches.stream()
                        .flatMapToLong(
                                batch -> LongStream.rangeClosed(batch.getFirstSequence(), batch.getLastSequence()))
                        .toArray())
                .isEqualTo(LongStream.rangeClosed(1, 1000).toArray());
    }

    @Test
    void aKeyMayHoldWhatAUrlLeavesAlone() {
        Wire.Batch batch = new ReportEncoder("node7", 1)
                .encode(List.of(job(1).setKey("aZ9._~-").build()))
                .get(0);
        assertThat(Protocol.flawOf(batch)).isEmpty();
    }
}
