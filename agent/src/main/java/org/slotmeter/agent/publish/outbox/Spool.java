package org.slotmeter.agent.publish.outbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.stream.BatchSource;
import org.slotmeter.protocol.wire.Wire;

/**
 * Batches that no collector has acknowledged, oldest first: segment files, and after them whatever the disk would
 * not take. A batch may be handed out twice, since the collector knows a repeat, but never ahead of an older one.
 */
final class Spool implements BatchSource {
    /** What waits in memory, and so in the checkpoint, while the disk is full. */
    static final int OVERFLOW_BYTES = 1 << 20;

    private static final long MAX_SEGMENT_BYTES = 1 << 20;
    private static final Pattern SEGMENT_NAME = Pattern.compile("\\d{16}\\.spool");

    /** @param writeError why the last write failed; null if it did not */
    record State(
            Wire.Backlog backlog, long diskBytes, @Nullable String writeError) {}

    private final Path directory;
    private final long limitBytes;
    private final long segmentBytes;
    private final LossCounts losses;
    private final ThrottledLog errors = new ThrottledLog(Spool.class);
    private final List<Segment> segments = new ArrayList<>();
    private final BatchQueue overflow;
    private int overflowSent;
    private long lastNumber;
    private @Nullable String writeError;
    private volatile State state = new State(Wire.Backlog.getDefaultInstance(), 0, null);

    private Spool(Path directory, long limitBytes, LossCounts losses) {
        this.directory = directory;
        this.limitBytes = limitBytes;
        this.segmentBytes = Math.min(MAX_SEGMENT_BYTES, limitBytes / 16);
        this.losses = losses;
        this.overflow = new BatchQueue(OVERFLOW_BYTES, losses, "the spool cannot be written");
    }

    /** @param unspooled the checkpoint's batches, which the previous agent may or may not have written here */
    static Spool open(Path directory, long limitBytes, LossCounts losses, List<Wire.Batch> unspooled)
            throws IOException {
        Spool spool = new Spool(directory, limitBytes, losses);
        if (Files.isDirectory(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.sorted().toList()) {
                    spool.recover(file);
                }
            }
        }
        List<Wire.Batch> newest = spool.segments.isEmpty()
                ? List.of()
                : spool.segments.get(spool.segments.size() - 1).unacknowledged();
        spool.append(unspooled.stream()
                .filter(batch -> newest.stream().noneMatch(held -> covers(held, batch)))
                .toList());
        return spool;
    }

    private static boolean covers(Wire.Batch held, Wire.Batch batch) {
        return held.getStream() == batch.getStream() && held.getLastSequence() >= batch.getLastSequence();
    }

    private void recover(Path file) throws IOException {
        String name = file.getFileName().toString();
        if (SEGMENT_NAME.matcher(name).matches()) {
            lastNumber = Long.parseLong(name.substring(0, name.indexOf('.')));
            Segment segment = new Segment(file, losses);
            segment.verify();
            segments.add(segment);
        }
    }

    /** Never fails: what the disk refuses waits in memory, and what fits nowhere is dropped and counted. */
    synchronized void append(List<Wire.Batch> batches) {
        overflow.batches().addAll(batches);
        flush();
        if (overflow.overfull()) {
            overflowSent = 0;
            overflow.dropRoutine();
            // Only essential reports are left, so samples on the disk make way for them.
            while (overflow.overfull() && shed(segment -> segment.waiting().routine() > 0, "the disk is full")) {
                flush();
            }
            overflow.shrink();
        }
        keepWithinLimit();
        tidy();
    }

    /** The batches that only memory holds. */
    synchronized List<Wire.Batch> unspooled() {
        return List.copyOf(overflow.batches());
    }

    /** Never waits for the disk. */
    State state() {
        return state;
    }

    private void flush() {
        try {
            while (!overflow.batches().isEmpty()) {
                tail().append(List.of(overflow.batches().get(0)));
                overflow.batches().remove(0);
                overflowSent = Math.max(0, overflowSent - 1);
            }
            writeError = null;
        } catch (IOException e) {
            writeError = SlotmeterException.reason(e);
            errors.warn("Cannot write to the spool " + directory + ": " + writeError);
        }
    }

    private Segment tail() throws IOException {
        Segment last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
        if (last != null && last.size() > 0 && !last.exists()) {
            last.verify();
        }
        if (last == null || last.size() >= segmentBytes || last.isCutShort()) {
            Files.createDirectories(directory);
            last = new Segment(directory.resolve(String.format(Locale.ROOT, "%016d.spool", ++lastNumber)), losses);
            segments.add(last);
        }
        return last;
    }

    private void keepWithinLimit() {
        String why = "the spool has reached its limit of " + Sizes.format(limitBytes);
        for (boolean shrunk = true; shrunk && diskBytes() > limitBytes; ) {
            boolean anyRoutine =
                    segments.stream().anyMatch(segment -> segment.waiting().routine() > 0);
            shrunk = shed(
                    segment -> (anyRoutine
                                    ? segment.waiting().routine()
                                    : segment.waiting().essential())
                            > 0,
                    why);
        }
    }

    /** Drops the routine reports of the oldest such segment or, if it has none, all its reports. */
    private boolean shed(Predicate<Segment> candidate, String why) {
        int index = IntStream.range(0, segments.size())
                .filter(i -> candidate.test(segments.get(i)))
                .findFirst()
                .orElse(-1);
        if (index < 0) {
            return false;
        }
        Segment segment = segments.get(index);
        try {
            List<Wire.Batch> all = segment.unacknowledged();
            List<Wire.Batch> kept = ReportCount.of(all).routine() > 0
                    ? Thinning.withoutRoutine(all)
                    : Thinning.withoutOldest(all, Long.MAX_VALUE);
            if (index > 0 && movedInto(segments.get(index - 1), kept)) {
                segment.delete();
                segments.remove(index);
            } else {
                segments.set(index, segment.replaceWith(kept));
            }
            losses.countDropped(ReportCount.of(all).minus(ReportCount.of(kept)), why);
            return true;
        } catch (IOException e) {
            errors.warn("Cannot thin the spool " + directory + ": " + SlotmeterException.reason(e));
            return false;
        }
    }

    /** Survivors gather in one file, or each thinned segment would keep a block for a few bytes. */
    private boolean movedInto(Segment previous, List<Wire.Batch> batches) {
        if (previous.size() >= segmentBytes || previous.isCutShort()) {
            return false;
        }
        try {
            previous.append(batches);
            return true;
        } catch (IOException diskFull) {
            return false;
        }
    }

    @Override
    public synchronized void rewind() {
        segments.forEach(Segment::rewind);
        overflowSent = 0;
    }

    @Override
    public synchronized Optional<Outgoing> next() {
        try {
            for (Segment segment : segments) {
                Optional<Segment.Read> read = segment.next();
                if (read.isPresent()) {
                    return Optional.of(new Outgoing(read.get().batch(), () -> acknowledge(segment, read.get())));
                }
            }
        } catch (IOException e) {
            errors.warn("Cannot read the spool " + directory + ": " + SlotmeterException.reason(e));
            return Optional.empty();
        }
        if (overflowSent >= overflow.batches().size()) {
            tidy();
            return Optional.empty();
        }
        Wire.Batch batch = overflow.batches().get(overflowSent++);
        return Optional.of(new Outgoing(batch, () -> acknowledge(batch)));
    }

    /** Harmless if the segment has since been thinned: its replacement is another object, and is sent afresh. */
    private synchronized void acknowledge(Segment segment, Segment.Read read) {
        segment.acknowledge(read);
        tidy();
    }

    private synchronized void acknowledge(Wire.Batch fromOverflow) {
        if (overflow.batches().remove(fromOverflow)) {
            overflowSent = Math.max(0, overflowSent - 1);
            tidy();
        }
    }

    @Override
    public Wire.Backlog backlog() {
        return state.backlog();
    }

    /** Deletes finished segments and brings {@link #state} up to date. */
    private void tidy() {
        long reports = ReportCount.of(overflow.batches()).total();
        long bytes = Thinning.bytesOf(overflow.batches());
        for (Iterator<Segment> each = segments.iterator(); each.hasNext(); ) {
            Segment segment = each.next();
            if (segment.isDone()) {
                each.remove();
                try {
                    segment.delete();
                } catch (IOException e) {
                    errors.warn("Cannot delete from the spool " + directory + ": " + SlotmeterException.reason(e));
                }
            } else {
                reports += segment.waiting().total();
                bytes += segment.waitingBytes();
            }
        }
        state = new State(
                Wire.Backlog.newBuilder().setReports(reports).setBytes(bytes).build(), diskBytes(), writeError);
    }

    private long diskBytes() {
        return segments.stream().mapToLong(Segment::diskBytes).sum();
    }
}
