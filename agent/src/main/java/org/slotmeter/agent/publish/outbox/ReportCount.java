package org.slotmeter.agent.publish.outbox;

import java.util.List;
import org.slotmeter.protocol.wire.Wire;

/** A number of reports, by how readily they are dropped. */
record ReportCount(long routine, long essential) {
    static final ReportCount NONE = new ReportCount(0, 0);

    static ReportCount of(List<Wire.Batch> batches) {
        long essential = 0;
        long all = 0;
        for (Wire.Batch batch : batches) {
            all += batch.getReportsCount();
            essential += batch.getReportsList().stream()
                    .filter(Wire.Report::getEssential)
                    .count();
        }
        return new ReportCount(all - essential, essential);
    }

    static ReportCount fromTag(long tag) {
        return new ReportCount(tag >>> 32, tag & 0xffff_ffffL);
    }

    /** The form that a spool record carries. */
    long toTag() {
        return routine << 32 | essential;
    }

    long total() {
        return routine + essential;
    }

    ReportCount plus(ReportCount other) {
        return new ReportCount(routine + other.routine, essential + other.essential);
    }

    ReportCount minus(ReportCount other) {
        return new ReportCount(routine - other.routine, essential - other.essential);
    }
}
