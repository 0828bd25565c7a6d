package org.slotmeter.agent.detect;

import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.htcondor.accounting.Rounding;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** A default request follows HTCondor's rounded figure, so an eviction now would raise it past need, or past this node. */
final class RatchetRule {
    private record Resource(
            String name,
            boolean follows,
            @Nullable Long reported,
            @Nullable Long need,
            @Nullable Long slot,
            long node,
            long step,
            String suggestion) {}

    private RatchetRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        Report report = job.report();
        SlotAd slot = report.slot();
        Sample sample = job.record().sample();
        if (slot == null || sample.htcondor().origin() != Origin.OBSERVED) {
            return Verdict.QUIET;
        }
        return Verdict.of(Stream.of(
                        new Resource(
                                "memory",
                                report.ad().memoryRequestFollowsUsage(),
                                sample.htcondor().memoryUsageBytes(),
                                sample.memory().peakBytes(),
                                report.slotMemoryBytes(),
                                Sizes.orZero(Report.bytes(slot.nodeMemoryMib(), MIB)),
                                128 * MIB,
                                report.suggestedMemoryLine()),
                        new Resource(
                                "disk",
                                report.ad().diskRequestFollowsUsage(),
                                sample.htcondor().diskUsageBytes(),
                                sample.disk().peakBytes(),
                                report.slotDiskBytes(),
                                Sizes.orZero(Report.bytes(slot.nodeDiskKib(), KIB)),
                                MIB,
                                report.suggestedDiskLine()))
                .flatMap(resource -> ratchet(resource, settings.get(Threshold.RATCHET_EXCESS)).stream())
                .toList());
    }

    private static Optional<Finding> ratchet(Resource resource, double excess) {
        if (!resource.follows() || resource.reported() == null || resource.need() == null || resource.slot() == null) {
            return Optional.empty();
        }
        long next = Sizes.roundUp(Rounding.roundUp(resource.reported() / KIB) * KIB, resource.step());
        long need = Sizes.roundUp(Math.max(1, resource.need()), resource.step());
        boolean pastNode = resource.node() > 0 && next > resource.node();
        if (next <= resource.slot() || !(pastNode || next - need > Math.max(16 * MIB, need * excess))) {
            return Optional.empty();
        }
        return Optional.of(Finding.of(
                resource.name(),
                "If the job is evicted, its default " + resource.name() + " request will grow from "
                        + Sizes.format(resource.slot()) + " to " + Sizes.format(next)
                        + (pastNode ? ", more than this node's " + Sizes.format(resource.node()) : "")
                        + "; it has needed " + Sizes.format(resource.need()) + ".",
                "Give it a request of its own: " + resource.suggestion() + ".",
                "slot_bytes",
                resource.slot(),
                "next_request_bytes",
                next,
                "peak_bytes",
                resource.need(),
                "node_bytes",
                resource.node() > 0 ? resource.node() : null));
    }
}
