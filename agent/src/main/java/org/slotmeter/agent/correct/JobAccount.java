package org.slotmeter.agent.correct;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Description;
import org.slotmeter.agent.discover.Epilogue;
import org.slotmeter.agent.kernel.Counters;
import org.slotmeter.agent.kernel.FileSystemStat;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.agent.sample.BlindSpot;
import org.slotmeter.agent.sample.DiskReading;
import org.slotmeter.agent.sample.Measurement;
import org.slotmeter.agent.sample.MemoryReading;
import org.slotmeter.agent.sample.OomKill;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.DiskFootprint;
import org.slotmeter.htcondor.accounting.Footprint;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.JobAd;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.htcondor.diagnosis.MemoryHistory;
import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** Everything that is remembered of one run between its reports. */
public final class JobAccount {
    /** A kill this close to the job's last sign of life is what ended it. */
    private static final Duration FATAL_KILL = Duration.ofSeconds(5);

    /** The hold policy acts on figures up to two minutes old, and the job then has a while to stop. */
    private static final Duration EXCESS_EXPLAINS_HOLD = Duration.ofMinutes(3);

    private final String key;
    private final String node;
    private final Moment started;
    private final @Nullable Identity resumedIdentity;
    private final Requests requests;
    private final Corrector corrector;

    private @Nullable MemoryHistory history;
    private @Nullable Long upperBound;
    private @Nullable Long diskPeak;
    private long diskSeenAtMost;
    private @Nullable Long mostMapped;
    private @Nullable Long volumeBytes;
    private Limit limit = Limit.UNKNOWN;
    private @Nullable OomKill kill;
    private boolean alive;
    private Moment lastAliveAt;
    private long samples;
    private @Nullable Excess excess;
    private Moment excessAt;

    /** What the last report showed while the job had processes, and when. */
    private @Nullable Measurement lastLive;

    private Moment lastLiveAt;

    /**
     * Opens an account.
     *
     * @param resumed the job's last report by an earlier agent
     */
    public JobAccount(String key, String node, Moment started, @Nullable JobRecord resumed) {
        this.key = key;
        this.node = node;
        this.started = started;
        lastAliveAt = started;
        lastLiveAt = started;
        excessAt = started;
        resumedIdentity = resumed == null ? null : resumed.identity();
        requests = new Requests(resumed == null ? null : resumed.sample());
        corrector = new Corrector(resumed == null ? List.of() : resumed.corrections());
        if (resumed != null) {
            samples = resumed.samples();
            prove(resumed.sample().memory().peakBytes());
            upperBound = resumed.sample().memory().peakUpperBytes();
            mostMapped = resumed.sample().memory().mostMappedFileBytes();
            diskPeak = resumed.sample().disk().peakBytes();
        }
    }

    /**
     * Takes in one tick.
     *
     * @param reading null if nothing changed
     */
    public void observe(@Nullable MemoryReading reading, Moment now) {
        if (reading != null) {
            Footprint footprint = reading.footprint();
            if (footprint != null) {
                history = requireNonNullElse(history, MemoryHistory.EMPTY).with(footprint);
                mostMapped = footprint.mappedFile() > 0 ? Sizes.max(mostMapped, footprint.mappedFile()) : mostMapped;
            }
            upperBound = Sizes.max(upperBound, reading.upperBound());
            limit = reading.limit().equals(Limit.UNKNOWN) ? limit : reading.limit();
            kill = reading.kill();
            prove(kill == null ? null : kill.provenBytes());
            alive = reading.isAlive();
        }
        lastAliveAt = alive ? now : lastAliveAt;
    }

    /** Takes in a high-water mark from outside, such as that of a command's reaped children. */
    public void allowPeakOf(long bytes) {
        upperBound = Sizes.max(upperBound, bytes);
    }

    private void prove(@Nullable Long bytes) {
        if (bytes != null) {
            history = requireNonNullElse(history, MemoryHistory.EMPTY).withPeakOfAtLeast(bytes);
        }
    }

    public Report report(Description description, Measurement measurement, long capacity, Moment now) {
        if (alive || lastLive == null) {
            lastLive = measurement;
            lastLiveAt = now;
        }
        samples++;
        Report report = record(description, measurement, now, capacity, now, null, null);
        DiskFootprint walked = measurement.disk().footprint();
        if (walked != null && walked.volume() != null && report.slotDiskBytes() != null) {
            volumeBytes = report.slotDiskBytes();
        }
        Excess over = Excess.of(report, false);
        if (over != null) {
            excess = over;
            excessAt = now;
        }
        return report;
    }

    /**
     * The record of a run that has ended. Its current figures are those of its last report while it ran.
     *
     * @param last what was read at the end, for the counters and perhaps a last walk
     * @param isReport false for a record that stands in until the epilogue is known
     */
    public Report finish(
            Description description,
            Measurement last,
            Epilogue epilogue,
            long capacity,
            Moment endedAt,
            boolean isReport) {
        OomKill fatal = kill != null && !lastAliveAt.isAtLeast(FATAL_KILL, kill.at()) ? kill : null;
        Ending ending = Endings.of(
                epilogue,
                fatal,
                endedAt.isAtLeast(EXCESS_EXPLAINS_HOLD, excessAt) ? null : excess,
                volumeBytes,
                endedAt.wall(),
                true);
        if (ending.oomScope() == Ending.OomScope.JOB_LIMIT && limit.bytes() != null && limit.bytes() <= capacity) {
            prove(limit.bytes());
        }
        Measurement live = requireNonNullElse(lastLive, last);
        if (last.disk().footprint() != null) {
            diskPeak = Sizes.max(diskPeak, last.disk().mostUsed());
        }

        // A walk after the end can find what was written last, or a scratch that has been emptied.
        DiskReading disk = last.disk().usedOrZero() >= live.disk().usedOrZero() ? last.disk() : live.disk();
        Measurement shown = new Measurement(
                live.memory(),
                disk,
                last.activity(),
                live.mode(),
                live.largestProcesses(),
                live.containers(),
                live.payloads(),
                live.blindSpots());
        samples += isReport ? 1 : 0;
        return record(
                description, shown, lastLive == null ? endedAt : lastLiveAt, capacity, endedAt, ending, epilogue.run());
    }

    private Report record(
            Description description,
            Measurement measurement,
            Moment measuredAt,
            long capacity,
            Moment now,
            @Nullable Ending ending,
            @Nullable FinishedRun run) {
        Map<String, String> unknown = new HashMap<>();
        SlotAd slot = description.slot();
        JobAd ad = description.ad();
        Memory memory = MemoryFigures.withPeaks(
                MemoryFigures.of(measurement, requests.memory(description), limit, measuredAt, unknown),
                history == null ? null : history.peak(),
                upperBound,
                mostMapped);
        DiskFootprint walked = measurement.disk().footprint();
        Disk disk = disk(
                measurement.disk(), requests.disk(description, walked == null ? 0 : walked.common()), now, unknown);

        diskSeenAtMost = Math.max(
                diskSeenAtMost, walked == null ? 0 : walked.seenBy(Corrector.modelOf(description, measurement.mode())));
        FileSystemStat fileSystem = measurement.disk().fileSystem();
        long diskCapacity = fileSystem == null || fileSystem.totalBytes() == null
                ? Report.LARGEST_REQUEST
                : fileSystem.totalBytes();
        Duration age = now.since(started);
        Corrector.Result result = corrector.correct(
                new Corrector.Subject(
                        description,
                        measurement.mode(),
                        history,
                        walked,
                        diskSeenAtMost,
                        capacity,
                        diskCapacity,
                        age,
                        run == null ? null : run.usage()),
                now);

        int processes = measurement.memory().parts().stream()
                .mapToInt(part -> part.processes().count())
                .sum();
        Sample sample = new Sample(
                now.wall(), age.toMillis(), processes, memory, disk, measurement.activity(), result.figures());
        Breakdown breakdown = new Breakdown(
                measurement.largestProcesses(),
                measurement.containers(),
                measurement.payloads(),
                measurement.blindSpots().stream().map(BlindSpot::description).toList(),
                unknown);
        JobRecord record = new JobRecord(
                key,
                node,
                identity(description.identity(), run),
                sample,
                result.corrections(),
                breakdown,
                ending,
                samples);
        Footprint footprint = measurement.memory().footprint();
        mostMapped = memory.mappedFilePeakBytes();
        return new Report(
                record,
                ad,
                description.identity().verified() ? slot : null,
                footprint == null ? null : footprint.tracked(),
                Sizes.orZero(mostMapped),
                walked != null && walked.volume() != null ? null : fileSystem,
                kill == null ? null : kill.scope());
    }

    /** What the startd has once confirmed stays confirmed, and its history confirms a job too short to be asked about. */
    private Identity identity(Identity now, @Nullable FinishedRun run) {
        Identity id = resumedIdentity != null && resumedIdentity.verified() && !now.verified() ? resumedIdentity : now;
        JobAd confirmed = run != null && !id.verified() && id.slot() != null ? run.job() : null;
        return new Identity(
                confirmed == null ? id.id() : requireNonNullElse(confirmed.id(), id.id()),
                id.globalId(),
                id.schedd(),
                id.verified() || confirmed != null,
                id.slot(),
                confirmed == null ? id.owner() : confirmed.owner(),
                confirmed == null ? id.group() : confirmed.group(),
                id.name(),
                id.batchName(),
                id.dag(),
                id.pid(),
                requireNonNullElse(resumedIdentity, id).startedAt());
    }

    private Disk disk(DiskReading reading, @Nullable Long request, Moment now, Map<String, String> unknown) {
        DiskFootprint walked = reading.footprint();
        if (request == null) {
            unknown.put("disk.request_bytes", "no request is known");
        }
        if (walked == null || reading.walkedAt() == null) {
            unknown.put("disk.used_bytes", reading.problem());
            return new Disk(null, diskPeak, null, null, null, null, request, null);
        }
        diskPeak = Sizes.max(diskPeak, Math.max(walked.used(), reading.mostUsed()));
        Long apparent = walked.apparent() < Counters.BEYOND_ANY_SIZE ? walked.apparent() : null;
        if (apparent == null) {
            unknown.put("disk.apparent_bytes", "the lengths of its sparse files overflow any size");
        }
        return new Disk(
                walked.used(),
                diskPeak,
                apparent,
                walked.entries(),
                walked.deleted(),
                walked.layers(),
                request,
                Math.max(0, now.since(reading.walkedAt()).toMillis()),
                walked.common());
    }
}
