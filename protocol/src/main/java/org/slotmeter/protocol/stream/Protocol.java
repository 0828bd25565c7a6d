package org.slotmeter.protocol.stream;

import java.util.Optional;
import java.util.OptionalInt;
import org.slotmeter.protocol.model.Text;
import org.slotmeter.protocol.wire.Wire;

/** The numbers that both ends agree on. */
public final class Protocol {
    static final int OLDEST_VERSION = 1;
    static final int NEWEST_VERSION = 1;

    /** The limit on a hello, and on every frame from a collector. */
    static final int MAX_SMALL_FRAME_BYTES = 4096;

    static final int MAX_FRAME_BYTES = 1 << 20;

    /** A batch is closed once it has passed this size. */
    public static final int BATCH_BYTES = 64 * 1024;

    /** A peer that has sent nothing for this many heartbeat intervals is dead. */
    static final int MISSED_HEARTBEATS = 3;

    private static final int MAX_NAME_LENGTH = 255;

    private Protocol() {}

    /** The newest version that this release shares with a peer. */
    static OptionalInt commonVersion(int peerOldest, int peerNewest) {
        int version = Math.min(NEWEST_VERSION, peerNewest);
        return version >= Math.max(OLDEST_VERSION, peerOldest) ? OptionalInt.of(version) : OptionalInt.empty();
    }

    static boolean isNodeName(String name) {
        return !name.isBlank() && name.length() <= MAX_NAME_LENGTH && name.equals(Text.printable(name));
    }

    /** What makes a batch unacceptable, if anything. */
    static Optional<String> flawOf(Wire.Batch batch) {
        if (!isNodeName(batch.getNode())) {
            return Optional.of("a batch needs a node name of 1 to 255 printable characters");
        }
        if (batch.getFirstSequence() < 1
                || batch.getLastSequence() < batch.getFirstSequence()
                || batch.getLastSequence() >= 1L << 40) {
            return Optional.of("a batch's sequence numbers must run upwards, from 1 to below 2^40");
        }
        long previous = batch.getFirstSequence() - 1;
        for (Wire.Report report : batch.getReportsList()) {
            if (report.getSequence() <= previous || report.getSequence() > batch.getLastSequence()) {
                return Optional.of("a batch's reports must be in order, and within its range");
            }
            if (report.hasJob()
                    && !(isKey(report.getJob().getKey()) && report.getJob().hasSample())) {
                return Optional.of("a job's report needs a sample, and a key of 1 to 128 letters, digits and ._~-");
            }
            previous = report.getSequence();
        }
        return Optional.empty();
    }

    /** No regular expression: this runs for every report of the pool. */
    private static boolean isKey(String key) {
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            if (c > '~' || !(Character.isLetterOrDigit(c) || "._~-".indexOf(c) >= 0)) {
                return false;
            }
        }
        return !key.isEmpty() && key.length() <= 128;
    }
}
