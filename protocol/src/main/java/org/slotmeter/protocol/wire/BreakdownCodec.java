package org.slotmeter.protocol.wire;

import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Payload;
import org.slotmeter.protocol.model.ProcessUse;
import org.slotmeter.protocol.model.Text;

/** Turns a breakdown into its message and back. */
final class BreakdownCodec {
    /** Leaves a report far below the frame limit, however a job names its processes and containers. */
    private static final int MAX_BYTES = 128 * 1024;

    private BreakdownCodec() {}

    static Wire.Breakdown encode(Breakdown breakdown) {
        Wire.Breakdown message = Wire.Breakdown.newBuilder()
                .addAllLargestProcesses(Fields.list(breakdown.largestProcesses(), BreakdownCodec::encodeProcess))
                .addAllContainers(Fields.list(breakdown.containers(), BreakdownCodec::encodeContainer))
                .addAllPayloads(Fields.list(breakdown.payloads(), BreakdownCodec::encodePayload))
                .addAllBlindSpots(Fields.list(breakdown.blindSpots(), Text::printable))
                .putAllUnknown(Fields.map(breakdown.unknown()))
                .build();
        return message.getSerializedSize() <= MAX_BYTES
                ? message
                : Wire.Breakdown.newBuilder()
                        .putUnknown("breakdown", "too large to send")
                        .build();
    }

    static Breakdown decode(Wire.Breakdown in) {
        return new Breakdown(
                Fields.list(in.getLargestProcessesList(), BreakdownCodec::decodeProcess),
                Fields.list(in.getContainersList(), BreakdownCodec::decodeContainer),
                Fields.list(in.getPayloadsList(), BreakdownCodec::decodePayload),
                Fields.list(in.getBlindSpotsList(), Text::printable),
                Fields.map(in.getUnknownMap()));
    }

    private static Wire.Breakdown.Process encodeProcess(ProcessUse process) {
        return Wire.Breakdown.Process.newBuilder()
                .setPid(process.pid())
                .setName(Text.printable(process.name()))
                .setUsedBytes(process.usedBytes())
                .setRssBytes(process.rssBytes())
                .build();
    }

    private static ProcessUse decodeProcess(Wire.Breakdown.Process in) {
        return new ProcessUse(
                in.getPid(),
                Text.printable(in.getName()),
                Math.max(0, in.getUsedBytes()),
                Math.max(0, in.getRssBytes()));
    }

    private static Wire.Breakdown.Container encodeContainer(ContainerUse container) {
        Wire.Breakdown.Container.Builder out = Wire.Breakdown.Container.newBuilder()
                .setId(Text.printable(container.id()))
                .setName(Text.printable(container.name()))
                .setImage(Text.printable(container.image()))
                .addAllEvidence(Fields.list(container.evidence(), Text::printable));
        Fields.set(container.usedBytes(), out::setUsedBytes);
        Fields.set(container.layerBytes(), out::setLayerBytes);
        return out.build();
    }

    private static ContainerUse decodeContainer(Wire.Breakdown.Container in) {
        return new ContainerUse(
                Text.printable(in.getId()),
                Text.printable(in.getName()),
                Text.printable(in.getImage()),
                Fields.list(in.getEvidenceList(), Text::printable),
                Fields.size(in.hasUsedBytes(), in.getUsedBytes()),
                Fields.size(in.hasLayerBytes(), in.getLayerBytes()));
    }

    private static Wire.Breakdown.Payload encodePayload(Payload payload) {
        Wire.Breakdown.Payload.Builder out = Wire.Breakdown.Payload.newBuilder()
                .setStarterPid(payload.starterPid())
                .setUsedBytes(payload.usedBytes());
        Fields.set(payload.id(), out::setId);
        Fields.set(payload.slot(), out::setSlot);
        Fields.set(payload.owner(), out::setOwner);
        return out.build();
    }

    private static Payload decodePayload(Wire.Breakdown.Payload in) {
        return new Payload(
                in.getStarterPid(),
                Fields.text(in.hasId(), in.getId()),
                Fields.text(in.hasSlot(), in.getSlot()),
                Fields.text(in.hasOwner(), in.getOwner()),
                Math.max(0, in.getUsedBytes()));
    }
}
