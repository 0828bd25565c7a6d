package org.slotmeter.agent.publish.outbox;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.ThrottledLog;

/** Counts and logs what the outbox has had to give up, across restarts. */
final class LossCounts {
    private static final Logger LOG = LoggerFactory.getLogger(LossCounts.class);

    private final ThrottledLog routineLog = new ThrottledLog(LossCounts.class);
    private final ThrottledLog essentialLog = new ThrottledLog(LossCounts.class);
    private final AtomicReference<ReportCount> dropped;
    private final AtomicLong corruptTails;

    LossCounts(Saved.Checkpoint earlier) {
        dropped = new AtomicReference<>(new ReportCount(earlier.getDroppedRoutine(), earlier.getDroppedEssential()));
        corruptTails = new AtomicLong(earlier.getCorruptTails());
    }

    void countDropped(ReportCount reports, String why) {
        dropped.accumulateAndGet(reports, ReportCount::plus);
        if (reports.routine() > 0) {
            routineLog.warn("Dropped " + reports.routine() + " routine samples: " + why);
        }
        if (reports.essential() > 0) {
            essentialLog.warn("Dropped " + reports.essential() + " job starts, final records and alerts: " + why);
        }
    }

    void countCorruptTail(Path file, long offset, long bytes) {
        corruptTails.incrementAndGet();
        LOG.warn("{} is torn or corrupt from byte {}: its last {} bytes are lost", file, offset, bytes);
    }

    ReportCount dropped() {
        return requireNonNull(dropped.get());
    }

    long corruptTails() {
        return corruptTails.get();
    }
}
