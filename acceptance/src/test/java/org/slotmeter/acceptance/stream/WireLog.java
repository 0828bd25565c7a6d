package org.slotmeter.acceptance.stream;

import com.google.protobuf.InvalidProtocolBufferException;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.slotmeter.protocol.wire.Wire;

/** Every report that an agent was seen to send, read off the wire. It owes nothing to either daemon's own counts. */
final class WireLog {
    private record Position(long stream, long sequence) {}

    private final Map<Position, Wire.Job> reports = new HashMap<>();
    private final Set<Position> declaredDropped = new HashSet<>();
    private final Set<Position> alerts = new HashSet<>();
    private long repeats;

    /** Takes the bytes of one connection. */
    OutputStream tap() {
        return new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, length);
                ByteBuffer unread = ByteBuffer.wrap(toByteArray());
                while (unread.remaining() >= Integer.BYTES
                        && unread.remaining() - Integer.BYTES >= unread.getInt(unread.position())) {
                    byte[] frame = new byte[unread.getInt()];
                    unread.get(frame);
                    note(frame);
                }
                System.arraycopy(buf, unread.position(), buf, 0, unread.remaining());
                count = unread.remaining();
            }
        };
    }

    private synchronized void note(byte[] frame) {
        Wire.Batch batch;
        try {
            batch = Wire.AgentFrame.parseFrom(frame).getBatch();
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
        Set<Long> present = new HashSet<>();
        for (Wire.Report report : batch.getReportsList()) {
            present.add(report.getSequence());
            if (report.hasAlert()) {
                alerts.add(new Position(batch.getStream(), report.getSequence()));
                continue;
            }
            repeats +=
                    reports.put(new Position(batch.getStream(), report.getSequence()), report.getJob()) == null ? 0 : 1;
        }
        LongStream.rangeClosed(Math.max(1, batch.getFirstSequence()), batch.getLastSequence())
                .filter(sequence -> !present.contains(sequence))
                .forEach(sequence -> declaredDropped.add(new Position(batch.getStream(), sequence)));
    }

    /** Each different report of a job, however often it was sent. */
    synchronized List<Wire.Job> reportsOf(String key) {
        return reports.values().stream().filter(job -> job.getKey().equals(key)).toList();
    }

    /** Reports that were sent and later thinned from the spool unacknowledged: the collector may or may not have them. */
    synchronized long inDoubt(String key) {
        return declaredDropped.stream()
                .map(reports::get)
                .filter(job -> job != null && job.getKey().equals(key))
                .count();
    }

    synchronized Set<String> keys() {
        return reports.values().stream().map(Wire.Job::getKey).collect(Collectors.toSet());
    }

    /** A spool that drops samples raises an alert, which is a report too. */
    synchronized long alerts() {
        return alerts.size();
    }

    synchronized long repeats() {
        return repeats;
    }
}
