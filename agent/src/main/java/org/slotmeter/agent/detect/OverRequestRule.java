package org.slotmeter.agent.detect;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Sizes;

/** A job that truly uses more memory or disk than it asked for. */
final class OverRequestRule {
    private static final long SMALLEST_EXCESS = 16 * MIB;

    private OverRequestRule() {}

    static Verdict judge(JobView job, AlertSettings settings) {
        Disk disk = job.record().sample().disk();
        if (job.memory().usedBytes() == null && disk.usedBytes() == null) {
            return Verdict.CANNOT_TELL;
        }
        double margin = settings.get(Threshold.OVER_REQUEST);
        return Verdict.of(Stream.of(
                        over(
                                "memory",
                                job.memory().usedBytes(),
                                job.memory().requestBytes(),
                                margin,
                                job.report().suggestedMemoryLine()),
                        over(
                                "disk",
                                Sizes.sum(disk.usedBytes(), disk.commonBytes()),
                                disk.requestBytes(),
                                margin,
                                job.report().suggestedDiskLine()))
                .flatMap(Optional::stream)
                .toList());
    }

    private static Optional<Finding> over(
            String resource, @Nullable Long used, @Nullable Long request, double margin, String suggestion) {
        if (used == null || request == null || used - request <= Math.max(SMALLEST_EXCESS, request * margin)) {
            return Optional.empty();
        }
        return Optional.of(Finding.of(
                resource,
                "The job uses " + Sizes.format(used) + " of " + resource + " and requested " + Sizes.format(request)
                        + ".",
                "Submit jobs like it with " + suggestion + ".",
                "used_bytes",
                used,
                "request_bytes",
                request));
    }
}
