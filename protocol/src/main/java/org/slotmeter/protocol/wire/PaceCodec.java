package org.slotmeter.protocol.wire;

import org.slotmeter.protocol.model.GpuUse;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.Pace;
import org.slotmeter.protocol.model.Text;

/** Turns a job's pace and its cards into their messages and back. */
final class PaceCodec {
    private PaceCodec() {}

    static Wire.Pace encode(Pace pace) {
        Wire.Pace.Builder out = Wire.Pace.newBuilder()
                .setVerdict(pace.verdict().label())
                .setExplanation(Text.printable(pace.explanation()));
        Fields.set(pace.fix(), out::setFix);
        return out.build();
    }

    static Pace decode(Wire.Pace in) {
        return new Pace(
                Labelled.parse(Pace.Verdict.class, in.getVerdict()).orElse(Pace.Verdict.UNKNOWN),
                Text.printable(in.getExplanation()),
                Fields.text(in.hasFix(), in.getFix()));
    }

    static Wire.Gpus.Card encode(GpuUse card) {
        Wire.Gpus.Card.Builder out = Wire.Gpus.Card.newBuilder().setId(Text.printable(card.id()));
        if (card.assigned() != null) {
            out.setAssigned(card.wasAssigned());
        }
        Fields.set(card.memoryBytes(), out::setMemoryBytes);
        Fields.set(card.peakMemoryBytes(), out::setPeakMemoryBytes);
        Fields.set(card.totalBytes(), out::setTotalBytes);
        Fields.set(card.utilization(), out::setUtilization);
        Fields.set(card.idleSeconds(), out::setIdleSeconds);
        Fields.set(card.busySeconds(), out::setBusySeconds);
        Fields.set(card.whyUnknown(), out::setWhyUnknown);
        return out.build();
    }

    static GpuUse decode(Wire.Gpus.Card in) {
        return new GpuUse(
                Text.printable(in.getId()),
                in.hasAssigned() ? Boolean.valueOf(in.getAssigned()) : null,
                Fields.size(in.hasMemoryBytes(), in.getMemoryBytes()),
                Fields.size(in.hasPeakMemoryBytes(), in.getPeakMemoryBytes()),
                Fields.size(in.hasTotalBytes(), in.getTotalBytes()),
                Fields.amount(in.hasUtilization(), in.getUtilization()),
                Fields.size(in.hasIdleSeconds(), in.getIdleSeconds()),
                Fields.amount(in.hasBusySeconds(), in.getBusySeconds()),
                Fields.text(in.hasWhyUnknown(), in.getWhyUnknown()));
    }
}
