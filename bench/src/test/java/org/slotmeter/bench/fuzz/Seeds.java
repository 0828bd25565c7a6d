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
    static final String ENDED_JOB = """
            ClusterId = 7
            ProcId = 1
            GlobalJobId = "ap#7.1#1790000000"
            Owner = "alice"
            AcctGroup = "physics"
            Cmd = "/home/alice/fit.sh"
            JobUniverse = 5
            JobStatus = 4
            ExitCode = 0
            RequestMemory = 2048
            RequestDisk = 4096
            MemoryUsage = 300
            JobCurrentStartDate = 1790000100
            CompletionDate = 1790003700
            EnteredCurrentStatus = 1790003700
            LastRemoteHost = "slot1_1@node7"
            """;

    private Seeds() {}

    public static void main(String[] arguments) throws IOException {
        Files.write(Path.of(arguments[0], "frames/seed"), frames());
        Files.write(Path.of(arguments[0], "spool/seed"), SpoolFuzzer.segmentOf(batches()));
        Files.writeString(Path.of(arguments[0], "history/seed"), ENDED_JOB);
        Files.writeString(Path.of(arguments[0], "size-map/seed"), ENDED_JOB + "DAGNodeName = \"align_17\"\n");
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
