package org.slotmeter.collector.store;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.StartdFigures;
import org.slotmeter.protocol.wire.SampleCodec;
import org.slotmeter.protocol.wire.Wire;

/**
 * Samples as rows of numbers, which can be merged and packed column by column. Unknown is -1, so that any known figure
 * is a maximum. New columns go at the end: a packed series says how many it has.
 */
final class Points {
    private static final int RUN_MILLIS = 4;
    private static final int COLUMNS = 39;
    private static final long UNKNOWN = -1;
    private static final int MAX_VARINT_BYTES = 10;

    private Points() {}

    static long[] of(Sample sample) {
        Memory memory = sample.memory();
        Disk disk = sample.disk();
        Activity activity = sample.activity();
        StartdFigures htcondor = sample.htcondor();
        return new long[] {
            // The columns before RUN_MILLIS are labels, and the rest amounts.
            sample.measuredAt().toEpochMilli(),
            memory.unlimited() ? 1 : 0,
            SampleCodec.encode(memory.source()).getNumber(),
            htcondor.origin() == Origin.OBSERVED ? 1 : 0,
            sample.runMillis(),
            sample.processes(),
            cell(memory.usedBytes()),
            cell(memory.peakBytes()),
            cell(memory.peakUpperBytes()),
            cell(memory.anonymousBytes()),
            cell(memory.sharedBytes()),
            cell(memory.swapBytes()),
            cell(memory.kernelBytes()),
            cell(memory.rssBytes()),
            cell(memory.pssBytes()),
            cell(memory.pssAgeMillis()),
            cell(memory.virtualBytes()),
            cell(memory.mappedFileBytes()),
            cell(memory.cacheBytes()),
            cell(memory.cgroupBytes()),
            cell(memory.requestBytes()),
            cell(memory.limitBytes()),
            cell(disk.usedBytes()),
            cell(disk.peakBytes()),
            cell(disk.apparentBytes()),
            cell(disk.files()),
            cell(disk.deletedBytes()),
            cell(disk.layerBytes()),
            cell(disk.requestBytes()),
            cell(disk.ageMillis()),
            cell(activity.cpuMillis()),
            cell(activity.majorFaults()),
            cell(activity.refaults()),
            cell(activity.stallSomeMicros()),
            cell(activity.stallFullMicros()),
            cell(activity.oomKills()),
            cell(htcondor.memoryUsageBytes()),
            cell(htcondor.imageSizeBytes()),
            cell(htcondor.diskUsageBytes())
        };
    }

    static Sample toSample(long[] point) {
        Iterator<@Nullable Long> amounts = Arrays.stream(point, RUN_MILLIS + 2, COLUMNS)
                .<@Nullable Long>mapToObj(cell -> cell == UNKNOWN ? null : Long.valueOf(cell))
                .iterator();
        MemorySource source = SampleCodec.decode(
                requireNonNullElse(Wire.MemorySource.forNumber((int) point[2]), Wire.MemorySource.NONE));
        return new Sample(
                Instant.ofEpochMilli(point[0]),
                point[RUN_MILLIS],
                (int) point[RUN_MILLIS + 1],
                new Memory(
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        point[1] == 1,
                        source),
                new Disk(
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next(),
                        amounts.next()),
                new Activity(
                        amounts.next(), amounts.next(), amounts.next(), amounts.next(), amounts.next(), amounts.next()),
                new StartdFigures(
                        point[3] == 1 ? Origin.OBSERVED : Origin.MODELLED,
                        amounts.next(),
                        amounts.next(),
                        amounts.next()));
    }

    /** Adds a point, or merges it into the last if they share a stretch: each amount's maximum, with the later labels. */
    static void append(List<long[]> points, long[] point, long stretchMillis) {
        long[] last = points.isEmpty() ? null : points.get(points.size() - 1);
        if (last == null || point[RUN_MILLIS] / stretchMillis > last[RUN_MILLIS] / stretchMillis) {
            points.add(point);
            return;
        }
        for (int column = 0; column < COLUMNS; column++) {
            last[column] = column < RUN_MILLIS ? point[column] : Math.max(last[column], point[column]);
        }
    }

    /** The number of columns, then each cell as its difference from the one above, in zigzag varints. */
    static byte[] pack(List<long[]> points) {
        byte[] buffer = new byte[1 + points.size() * COLUMNS * MAX_VARINT_BYTES];
        CodedOutputStream out = CodedOutputStream.newInstance(buffer);
        try {
            out.writeUInt32NoTag(COLUMNS);
            long[] above = new long[COLUMNS];
            for (long[] point : points) {
                for (int column = 0; column < COLUMNS; column++) {
                    out.writeSInt64NoTag(point[column] - above[column]);
                }
                above = point;
            }
        } catch (IOException e) {
            throw new IllegalStateException("the buffer has room for the longest varints", e);
        }
        return Arrays.copyOf(buffer, out.getTotalBytesWritten());
    }

    static List<long[]> unpack(ByteString packed) throws InvalidProtocolBufferException {
        List<long[]> points = new ArrayList<>();
        CodedInputStream in = packed.newCodedInput();
        try {
            int columns = in.isAtEnd() ? 0 : in.readUInt32();
            long[] above = new long[COLUMNS];
            while (!in.isAtEnd()) {
                long[] point = new long[COLUMNS];
                for (int column = 0; column < COLUMNS; column++) {
                    point[column] = column < columns ? above[column] + in.readSInt64() : UNKNOWN;
                }
                points.add(point);
                above = point;
            }
        } catch (IOException e) {
            throw new InvalidProtocolBufferException(e);
        }
        return points;
    }

    private static long cell(@Nullable Long figure) {
        return figure == null ? UNKNOWN : figure;
    }
}
