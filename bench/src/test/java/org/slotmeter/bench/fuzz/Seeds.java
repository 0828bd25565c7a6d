package org.slotmeter.bench.fuzz;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slotmeter.agent.publish.outbox.SpoolFuzzer;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.stream.ReportEncoder;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

/** Writes a first input for each fuzzer that has no ordinary file to start from. */
public final class Seeds {
    private Seeds() {}

    public static void main(String[] arguments) throws IOException {
        Files.write(Path.of(arguments[0], "frames/seed"), frames());
        Files.write(Path.of(arguments[0], "spool/seed"), SpoolFuzzer.segmentOf(batches()));
    }

    static List<Wire.Batch> batches() {
        ReportEncoder encoder = new ReportEncoder("node7", 1);
        List<Wire.Batch> batches = new ArrayList<>();
        for (JobRecord job : List.of(Jobs.running("k1", 1), Jobs.running("k1", 2), Jobs.full(), Jobs.sparse())) {
            batches.addAll(encoder.encode(List.of(JobCodec.encode(job))));
        }
        return batches;
    }

    static byte[] frames() throws IOException {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (Wire.Batch batch : batches()) {
            byte[] frame = Wire.AgentFrame.newBuilder().setBatch(batch).build().toByteArray();
            frames.write(ByteBuffer.allocate(Integer.BYTES).putInt(frame.length).array());
            frames.write(frame);
        }
        return frames.toByteArray();
    }
}
