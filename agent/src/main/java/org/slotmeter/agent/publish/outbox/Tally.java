package org.slotmeter.agent.publish.outbox;

import java.util.List;
import org.slotmeter.protocol.wire.Wire;

/** A number of reports, by how readily they are dropped. */
record Tally(long routine, long essential) {
    static final Tally NONE = new Tally(0, 0);

    static Tally of(List<Wire.Batch> batches) {
        long essential = 0;
        long all = 0;
        for (Wire.Batch batch : batches) {
            all += batch.getReportsCount();
            essential += batch.getReportsList().stream()
                    .filter(Wire.Report::getEssential)
                    .count();
        }
        return new Tally(all - essential, essential);
    }

    static Tally fromTag(long tag) {
        return new Tally(tag >>> 32, tag & 0xffff_ffffL);
    }

    /** The form that a spool record carries. */
    long toTag() {
        return routine << 32 | essential;
    }

    long total() {
        return routine + essential;
    }

    Tally plus(Tally other) {
        return new Tally(routine + other.routine, essential + other.essential);
    }

    Tally minus(Tally other) {
        return new Tally(routine - other.routine, essential - other.essential);
    }
}
