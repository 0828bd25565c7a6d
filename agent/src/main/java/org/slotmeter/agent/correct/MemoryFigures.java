package org.slotmeter.agent.correct;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.agent.sample.BlindSpot;
import org.slotmeter.agent.sample.Measurement;
import org.slotmeter.agent.sample.PartReading;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.htcondor.accounting.Footprint;
import org.slotmeter.htcondor.accounting.Mode;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Sizes;

/** Adds up a job's parts into the figures of its record. */
final class MemoryFigures {
    private MemoryFigures() {}

    /**
     * The figures, without peaks.
     *
     * @param unknown takes the reason for each figure that is null
     */
    static Memory of(
            Measurement measurement,
            @Nullable Long requestBytes,
            Limit limit,
            Moment now,
            Map<String, String> unknown) {
        List<PartReading> parts = measurement.memory().parts();
        Footprint footprint = measurement.memory().footprint();
        Charge charge = footprint == null ? null : footprint.whole();
        boolean docker = measurement.mode() == Mode.DOCKER_V1 || measurement.mode() == Mode.DOCKER_V2;
        String noFigure = !parts.isEmpty()
                ? "its source gave no plausible figure"
                : docker ? "its container has not been found through the Docker API" : "it has no process yet";
        Set<BlindSpot> blind = measurement.blindSpots();
        boolean viaProc = parts.stream().anyMatch(part -> part.source() == MemorySource.PROC);
        boolean hasProcesses = parts.stream().anyMatch(part -> part.source() != MemorySource.DOCKER_API);
        boolean divided = charge != null && !blind.contains(BlindSpot.NO_BREAKDOWN);
        String noProcesses = parts.isEmpty() ? noFigure : "its processes cannot be seen";
        String noCgroup = charge == null
                ? noFigure
                : viaProc ? "it has no cgroup of its own" : "its source does not give this figure";

        Known known = new Known(unknown);
        Long pss = total(
                parts,
                part -> part.source() == MemorySource.DOCKER_API
                        ? Long.valueOf(0)
                        : part.processes().pss());
        Long pssAge = parts.stream()
                .map(part -> part.processes().pssReadAt())
                .filter(Objects::nonNull)
                .map(at -> now.since(at).toMillis())
                .max(Long::compare)
                .orElse(null);
        return new Memory(
                known.figure("used", charge == null ? null : charge.used(), noFigure),
                null,
                null,
                known.figure("anonymous", charge != null && divided ? charge.anonymous() : null, noCgroup),
                known.figure("shared", charge != null && divided ? charge.shared() : null, noCgroup),
                known.figure(
                        "swap", charge != null && !blind.contains(BlindSpot.SWAP) ? charge.swap() : null, noCgroup),
                known.figure(
                        "kernel",
                        charge != null && divided && !blind.contains(BlindSpot.KERNEL) ? charge.kernel() : null,
                        noCgroup),
                known.figure(
                        "rss",
                        hasProcesses
                                ? total(
                                        parts,
                                        part -> part.processes().rssPrivate()
                                                + part.processes().rssFile())
                                : null,
                        noProcesses),
                known.figure(
                        "pss",
                        hasProcesses ? pss : null,
                        !hasProcesses
                                ? noProcesses
                                : blind.contains(BlindSpot.DENIED)
                                        ? "smaps cannot be read"
                                        : "it has not been read yet"),
                pss == null ? null : pssAge,
                known.figure(
                        "virtual",
                        hasProcesses ? total(parts, part -> part.processes().virtual()) : null,
                        noProcesses),
                known.figure(
                        "mapped_file",
                        hasProcesses ? total(parts, part -> part.processes().mappedFile()) : null,
                        noProcesses),
                known.figure("cache", charge != null && divided && !viaProc ? charge.cache() : null, noCgroup),
                known.figure("cgroup", total(parts, PartReading::cgroupBytes), noCgroup),
                known.figure("request", requestBytes, "no request is known"),
                limit.unlimited() ? null : known.figure("limit", limit.bytes(), noCgroup),
                limit.unlimited(),
                parts.stream()
                        .max(Comparator.comparingLong(part ->
                                part.charge() == null ? 0 : part.charge().used()))
                        .map(PartReading::source)
                        .orElse(MemorySource.NONE));
    }

    private interface Figure {
        @Nullable
        Long of(PartReading part);
    }

    /** Null unless every part has the figure. */
    private static @Nullable Long total(List<PartReading> parts, Figure figure) {
        Long total = null;
        for (PartReading part : parts) {
            Long value = figure.of(part);
            if (value == null) {
                return null;
            }
            total = Sizes.sum(total, value);
        }
        return total;
    }

    private record Known(Map<String, String> unknown) {
        @Nullable
        Long figure(String name, @Nullable Long bytes, String whyNot) {
            if (bytes == null) {
                unknown.put("memory." + name + "_bytes", whyNot);
            }
            return bytes;
        }
    }

    static Memory withPeaks(Memory m, @Nullable Long peak, @Nullable Long upper, @Nullable Long mostMapped) {
        return new Memory(
                m.usedBytes(),
                peak,
                peak == null ? null : Sizes.max(peak, upper),
                m.anonymousBytes(),
                m.sharedBytes(),
                m.swapBytes(),
                m.kernelBytes(),
                m.rssBytes(),
                m.pssBytes(),
                m.pssAgeMillis(),
                m.virtualBytes(),
                m.mappedFileBytes(),
                m.cacheBytes(),
                m.cgroupBytes(),
                m.requestBytes(),
                m.limitBytes(),
                m.unlimited(),
                m.source(),
                Sizes.max(mostMapped, m.mappedFileBytes()));
    }
}
