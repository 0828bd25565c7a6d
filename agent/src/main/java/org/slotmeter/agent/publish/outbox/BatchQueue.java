package org.slotmeter.agent.publish.outbox;

import java.util.ArrayList;
import java.util.List;
import org.slotmeter.protocol.wire.Wire;

/** Batches that wait in memory, under the same rule as the spool: routine samples are dropped first. */
final class BatchQueue {
    private final long limitBytes;
    private final LossCounts losses;
    private final String whyFull;
    private final List<Wire.Batch> batches = new ArrayList<>();

    BatchQueue(long limitBytes, LossCounts losses, String whyFull) {
        this.limitBytes = limitBytes;
        this.losses = losses;
        this.whyFull = whyFull;
    }

    /** Oldest first. The caller may add and remove, and then calls {@link #shrink} if it is {@link #overfull}. */
    List<Wire.Batch> batches() {
        return batches;
    }

    boolean overfull() {
        return Thinning.bytesOf(batches) > limitBytes;
    }

    void dropRoutine() {
        replace(Thinning.withoutRoutine(batches));
    }

    void shrink() {
        dropRoutine();
        if (overfull()) {
            replace(Thinning.withoutOldest(batches, Thinning.bytesOf(batches) - limitBytes));
        }
    }

    private void replace(List<Wire.Batch> kept) {
        losses.countDropped(ReportCount.of(batches).minus(ReportCount.of(kept)), whyFull);
        batches.clear();
        batches.addAll(kept);
    }
}
