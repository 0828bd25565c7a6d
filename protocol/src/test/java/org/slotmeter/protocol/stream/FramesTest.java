package org.slotmeter.protocol.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.MessageLite;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.TooLongFrameException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.wire.HostCodec;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

class FramesTest {
    private static final long STREAM = 0x0102030405060708L;

    private static Map<String, MessageLite> examples() {
        Map<String, MessageLite> frames = new LinkedHashMap<>();
        frames.put(
                "hello",
                Wire.AgentFrame.newBuilder()
                        .setHello(Wire.Hello.newBuilder()
                                .setOldestVersion(1)
                                .setNewestVersion(1)
                                .setRelease("0.1.0")
                                .setHost(HostCodec.encode(Jobs.HOST))
                                .setToken("0123456789abcdef"))
                        .build());
        frames.put(
                "welcome",
                Wire.CollectorFrame.newBuilder()
                        .setWelcome(Wire.Welcome.newBuilder()
                                .setVersion(1)
                                .setRelease("0.1.0")
                                .setHeartbeatMillis(10_000))
                        .build());
        frames.put(
                "batch",
                Wire.AgentFrame.newBuilder()
                        .setBatch(new ReportEncoder("node7", STREAM)
                                .encode(List.of(JobCodec.encode(Jobs.full()), JobCodec.encode(Jobs.sparse())))
                                .get(0))
                        .setBacklog(Wire.Backlog.newBuilder().setReports(3).setBytes(400))
                        .build());
        frames.put(
                "ack",
                Wire.CollectorFrame.newBuilder()
                        .setAck(Wire.Ack.newBuilder().setStream(STREAM).setSequence(2))
                        .build());
        frames.put("heartbeat", Wire.AgentFrame.getDefaultInstance());
        frames.put(
                "refusal",
                Wire.CollectorFrame.newBuilder()
                        .setRefusal(Wire.Refusal.newBuilder().setReason("no"))
                        .build());
        return frames;
    }

    /** The file is what released agents and collectors send, so it is added to and never changed. */
    @Test
    void version1IsTheGoldenBytes() throws IOException {
        Properties golden = new Properties();
        try (InputStream in = FramesTest.class.getResourceAsStream("version-1.properties")) {
            golden.load(in);
        }
        for (var example : examples().entrySet()) {
            assertThat(ByteBufUtil.hexDump(Frames.encode(example.getValue())))
                    .as(example.getKey())
                    .isEqualTo(golden.getProperty(example.getKey()));
        }
        byte[] batch = HexFormat.of().parseHex(golden.getProperty("batch").substring(8));
        assertThat(Wire.AgentFrame.parseFrom(batch).getBatch().getReportsList())
                .extracting(report -> JobCodec.decode("node7", report.getJob()))
                .containsExactly(Jobs.full(), Jobs.sparse());
    }

    @Test
    void framesAreFoundHoweverTheBytesAreSplit() {
        byte[] all = ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
                examples().values().stream().map(Frames::encode).toArray(ByteBuf[]::new)));
        for (int step : List.of(1, 3, 100, all.length)) {
            EmbeddedChannel channel = new EmbeddedChannel(new Frames());
            for (int at = 0; at < all.length; at += step) {
                channel.writeInbound(Unpooled.copiedBuffer(all, at, Math.min(step, all.length - at)));
            }
            for (MessageLite expected : examples().values()) {
                assertThat(channel.<byte[]>readInbound()).isEqualTo(expected.toByteArray());
            }
            assertThat(channel.finish()).isFalse();
        }
    }

    @Test
    void aTruncatedFrameYieldsNothingAndKeepsNoBuffer() {
        ByteBuf frame = Frames.encode(examples().get("hello"));
        EmbeddedChannel channel = new EmbeddedChannel(new Frames());

        channel.writeInbound(frame.writerIndex(frame.writerIndex() - 1));

        assertThat(channel.finish()).isFalse();
        assertThat(frame.refCnt()).isZero();
    }

    @Test
    void anOversizedFrameFailsOnItsLengthAlone() {
        Frames trusted = new Frames();
        trusted.allowLargeFrames();
        ByteBuf strangers = Unpooled.copyInt(Protocol.MAX_SMALL_FRAME_BYTES + 1);

        assertThatThrownBy(() -> new EmbeddedChannel(new Frames()).writeInbound(strangers))
                .isInstanceOf(TooLongFrameException.class);
        assertThat(strangers.refCnt()).isZero();
        assertThatThrownBy(() -> new EmbeddedChannel(trusted).writeInbound(Unpooled.copyInt(-1)))
                .hasMessageContaining("4294967295 bytes");
    }

    @Test
    void reconnectionDelaysAreSpreadAndNeverPass30Seconds() {
        Backoff backoff = new Backoff(new Random(1));

        long[] delays = LongStream.generate(backoff::nextMillis).limit(200).toArray();
        backoff.reset();

        assertThat(delays[0]).isLessThanOrEqualTo(500);
        assertThat(Arrays.stream(delays).max().orElseThrow()).isBetween(25_000L, 30_000L);
        assertThat(Arrays.stream(delays).skip(10).min().orElseThrow()).isBetween(7_500L, 10_000L);
        assertThat(backoff.nextMillis()).isLessThanOrEqualTo(500);
    }
}
