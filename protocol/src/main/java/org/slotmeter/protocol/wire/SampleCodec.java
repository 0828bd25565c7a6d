package org.slotmeter.protocol.wire;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;

/** Turns a sample into its message and back. Figures go by their wire ids, so this has no code for any one of them. */
public final class SampleCodec {
    private static final int MAX_FIELD_BYTES = 12;
    private static final Map<Integer, Figure> BY_WIRE_ID =
            Figure.BY_WIRE_ID.stream().collect(Collectors.toMap(Figure::wireId, figure -> figure));

    private SampleCodec() {}

    public static Wire.Sample encode(Sample sample) {
        byte[] figures = new byte[Figure.BY_WIRE_ID.size() * MAX_FIELD_BYTES];
        CodedOutputStream out = CodedOutputStream.newInstance(figures);
        try {
            for (Figure figure : Figure.BY_WIRE_ID) {
                Long value = sample.get(figure);
                if (value != null && value >= 0) {
                    out.writeUInt64(figure.wireId(), value);
                }
            }
            return Wire.Sample.newBuilder()
                    .mergeFrom(figures, 0, out.getTotalBytesWritten())
                    .setMeasuredAt(sample.measuredAt().toEpochMilli())
                    .setRunMillis(Math.max(0, sample.runMillis()))
                    .setProcesses(sample.processes())
                    .setUnlimited(sample.unlimited())
                    .setSource(encode(sample.source()))
                    .setHtcondorObserved(sample.origin() == Origin.OBSERVED)
                    .build();
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    public static Wire.MemorySource encode(MemorySource source) {
        return switch (source) {
            case NONE -> Wire.MemorySource.NONE;
            case PROC -> Wire.MemorySource.PROC;
            case CGROUP_V1 -> Wire.MemorySource.CGROUP_V1;
            case CGROUP_V2 -> Wire.MemorySource.CGROUP_V2;
            case DOCKER_API -> Wire.MemorySource.DOCKER_API;
            case HTCONDOR -> Wire.MemorySource.HTCONDOR;
        };
    }

    public static Sample decode(Wire.Sample in) {
        return new Sample(
                Fields.time(in.getMeasuredAt()),
                Math.max(0, in.getRunMillis()),
                Math.max(0, in.getProcesses()),
                figuresOf(in),
                in.getUnlimited(),
                decode(in.getSource()),
                in.getHtcondorObserved() ? Origin.OBSERVED : Origin.MODELLED);
    }

    /** A figure from a newer release is skipped. */
    private static Figures figuresOf(Wire.Sample message) {
        Figures.Builder figures = Figures.builder();
        CodedInputStream in = CodedInputStream.newInstance(message.toByteArray());
        try {
            for (int tag; (tag = in.readTag()) != 0; ) {
                Figure figure = BY_WIRE_ID.get(WireFormat.getTagFieldNumber(tag));
                if (figure != null && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
                    figures.set(figure, Fields.size(true, in.readUInt64()));
                } else {
                    in.skipField(tag);
                }
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return figures.build();
    }

    public static MemorySource decode(Wire.MemorySource source) {
        return switch (source) {
            case NONE, UNRECOGNIZED -> MemorySource.NONE;
            case PROC -> MemorySource.PROC;
            case CGROUP_V1 -> MemorySource.CGROUP_V1;
            case CGROUP_V2 -> MemorySource.CGROUP_V2;
            case DOCKER_API -> MemorySource.DOCKER_API;
            case HTCONDOR -> MemorySource.HTCONDOR;
        };
    }
}
