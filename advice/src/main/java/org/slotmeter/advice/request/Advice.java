package org.slotmeter.advice.request;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.accounting.Behaviour;
import org.slotmeter.htcondor.accounting.Version;

/**
 * What one group of jobs should request.
 *
 * @param runs the jobs that it rests on; a job's attempts count as one
 * @param killedRuns those of them that were stopped at a memory limit
 * @param expectedRetryShare the share of later jobs that will outgrow the first request
 * @param savings null where no finished job's request and run time are known
 * @param htcondorVersion null where it is not known, so that both forms of the submit lines may apply
 * @param submitLines for HTCondor 25.2 and later
 * @param requestCpus null with nothing to go by; likewise the two for GPUs
 */
public record Advice(
        @Nullable String owner,
        String name,
        long runs,
        long requestMemoryMib,
        List<Long> retryRequestMemoryMib,
        @Nullable Long requestDiskKib,
        List<Long> retryRequestDiskKib,
        long killedRuns,
        boolean fewRuns,
        double expectedRetryShare,
        List<Bar> histogram,
        @Nullable Savings savings,
        @Nullable String htcondorVersion,
        List<String> submitLines,
        List<String> olderSubmitLines,
        List<String> notes,
        @Nullable Long requestCpus,
        @Nullable Long requestGpus,
        @Nullable Long gpusMinimumMemoryMib) {

    public Advice {
        // An older collector's answer has no such field.
        retryRequestDiskKib = requireNonNullElse(retryRequestDiskKib, List.of());
    }

    /** The runs whose peak was from one amount to another, both included. */
    public record Bar(long fromMib, long toMib, long runs) {
        private static final int MOST_BARS = 8;

        static List<Bar> histogram(Peaks peaks) {
            long lowest = peaks.bins().firstKey() - 1;
            long width = 16;
            while ((peaks.highest() - 1) / width - lowest / width >= MOST_BARS) {
                width *= 2;
            }
            List<Bar> bars = new ArrayList<>();
            for (long from = lowest / width * width; from < peaks.highest(); from += width) {
                bars.add(new Bar(from + 1, from + width, peaks.jobsAbove(from) - peaks.jobsAbove(from + width)));
            }
            return bars;
        }
    }

    /** The finished runs, as they were and as they would have been. Failed attempts are in both. */
    public record Savings(
            long runs, double reservedGibHours, double advisedGibHours, double savedGibHours, long retriedRuns) {
        static @Nullable Savings of(Peaks finished, Ladder ladder) {
            Peaks.Bin all = new Peaks.Bin();
            double advised = 0;
            long retried = 0;
            for (Map.Entry<Long, Peaks.Bin> entry : finished.bins().entrySet()) {
                Peaks.Bin bin = entry.getValue();
                all.add(bin);
                advised += bin.comparedSeconds * (double) ladder.reservedFor(entry.getKey());
                retried += entry.getKey() > ladder.request() ? bin.comparedJobs : 0;
            }
            double reserved = all.reservedMibSeconds;
            return all.comparedJobs == 0
                    ? null
                    : new Savings(
                            all.comparedJobs,
                            gibHours(reserved),
                            gibHours(advised),
                            gibHours(reserved - advised),
                            retried);
        }

        private static double gibHours(double mibSeconds) {
            return Math.round(mibSeconds / 1024 / 3600 * 1e4) / 1e4;
        }
    }

    static @Nullable String spelt(@Nullable Version version) {
        return version == null ? null : version.toString();
    }

    public double savedGibHours() {
        return savings == null ? 0 : savings.savedGibHours();
    }

    public Ladder ladder() {
        return new Ladder(requestMemoryMib, retryRequestMemoryMib);
    }

    /** The lines for the known version, or else those of both kinds, each under a comment. */
    public List<String> linesToPaste() {
        Version version = Version.find(requireNonNullElse(htcondorVersion, "")).orElse(null);
        if (version != null || submitLines.equals(olderSubmitLines)) {
            return version == null || version.has(Behaviour.RETRY_REQUEST_MEMORY) ? submitLines : olderSubmitLines;
        }
        List<String> lines = new ArrayList<>(List.of("# HTCondor 25.2 and later:"));
        lines.addAll(submitLines);
        lines.addAll(List.of("", "# Or, for earlier versions:"));
        lines.addAll(olderSubmitLines);
        return lines;
    }
}
