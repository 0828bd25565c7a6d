package org.slotmeter.htcondor.advice;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.htcondor.history.Evidence;
import org.slotmeter.htcondor.history.Kill;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.htcondor.history.Run;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Sizes;

/**
 * What one job, with all its attempts, shows of the need of jobs like it.
 *
 * @param memoryMib what it needed, or for a job that did not finish the least that it needed
 * @param finished whether an attempt did all its work
 * @param kills attempts that were stopped at a memory limit
 * @param seconds the length of its longest attempt; 0 if unknown
 * @param reservedMibSeconds what all its attempts reserved; 0 if unknown
 * @param sampled whether the figure is HTCondor's rather than slotmeter's
 */
public record Outcome(
        @Nullable Long memoryMib,
        boolean finished,
        int kills,
        double seconds,
        double reservedMibSeconds,
        @Nullable Long diskKib,
        boolean sampled) {
    /** How much more a job is taken to need than a limit that stopped it. */
    static final double AFTER_KILL = 1.5;

    public static Outcome of(Evidence evidence) {
        Outcome logged = ofFiles(evidence);
        Outcome measured = evidence.job().measured().stream()
                .map(Outcome::of)
                .reduce(Outcome::and)
                .orElse(null);
        if (measured == null || measured.memoryMib == null) {
            return logged;
        }
        return new Outcome(
                Sizes.max(measured.memoryMib, evidence.memory().limitReached()),
                measured.finished || logged.finished,
                Math.max(measured.kills, logged.kills),
                Math.max(measured.seconds, logged.seconds),
                Math.max(measured.reservedMibSeconds, logged.reservedMibSeconds),
                measured.diskKib == null || !evidence.disk().kills().isEmpty()
                        ? Sizes.max(measured.diskKib, logged.diskKib)
                        : measured.diskKib,
                false);
    }

    /** One attempt that slotmeter measured. A job slows without its mapped files, so they get room. */
    public static Outcome of(JobRecord run) {
        Memory memory = run.sample().memory();
        Ending ending = run.ending();
        boolean killed = ending != null && ending.reachedItsMemoryLimit();
        Long bytes = memory.peakBytes() == null ? null : Sizes.sum(memory.peakBytes(), memory.mostMappedFileBytes());
        if (killed) {
            bytes = Sizes.max(bytes, memory.limitBytes() == null ? memory.requestBytes() : memory.limitBytes());
        }
        // Without a startd, or its history, an agent sees a job end but not how. One that nobody saw end may have been
        // lost with its node.
        boolean finished = ending != null
                && ((ending.kind() == Ending.Kind.UNKNOWN && ending.witnessed())
                        || (ending.kind() == Ending.Kind.EXIT
                                && ending.signal() == null
                                && requireNonNullElse(ending.exitCode(), 0) == 0));
        double seconds = run.sample().runMillis() / 1000.0;
        Long request = memory.requestBytes();
        Disk scratch = run.sample().disk();
        Long disk = scratch.peakBytes() == null ? null : Sizes.sum(scratch.peakBytes(), scratch.commonBytes());
        return new Outcome(
                bytes == null || bytes <= 0 ? null : Resource.MEMORY.ofBytes(bytes),
                finished,
                killed ? 1 : 0,
                seconds,
                request == null
                        ? 0
                        : seconds * (double) Resource.MEMORY.slotFor((double) Resource.MEMORY.ofBytes(request)),
                disk == null ? null : Resource.DISK.ofBytes(disk),
                false);
    }

    /** This job with another of its attempts. */
    public Outcome and(Outcome other) {
        return new Outcome(
                Sizes.max(memoryMib, other.memoryMib),
                finished || other.finished,
                kills + other.kills,
                Math.max(seconds, other.seconds),
                reservedMibSeconds + other.reservedMibSeconds,
                Sizes.max(diskKib, other.diskKib),
                sampled || other.sampled);
    }

    private static Outcome ofFiles(Evidence evidence) {
        double longest = 0;
        double reserved = 0;
        for (Run run : evidence.runs()) {
            double seconds = (double) Sizes.orZero(run.seconds());
            longest = Math.max(longest, seconds);
            // A static slot may be far larger than the request, but that is not the owner's to change.
            Long request = run.numbers()
                    .get(
                            run.numbers().has(Field.REQUEST_MEMORY_MIB)
                                    ? Field.REQUEST_MEMORY_MIB
                                    : Field.SLOT_MEMORY_MIB);
            reserved += request == null ? 0 : seconds * (double) Resource.MEMORY.slotFor((double) request);
        }
        Long memory = evidence.hiddenContainer() == null ? evidence.memory().most() : null;
        for (Kill kill : evidence.memory().kills()) {
            // A limit that the files do not give was at least the slot that holds the last sample.
            Long seen = kill.run().numbers().get(Field.MEMORY_MIB);
            Long limit = kill.limit() == null && kill.enforced() && seen != null
                    ? Long.valueOf(Resource.MEMORY.slotFor((double) seen))
                    : kill.limit();
            memory = limit == null ? memory : Sizes.max(memory, limit + (evidence.succeeded() ? 1 : 0));
        }
        memory = Sizes.max(memory, afterUnknownLimit(evidence, Resource.MEMORY, evidence.succeeded() ? 1 : AFTER_KILL));
        Long disk = evidence.disk().most();
        for (Kill kill : evidence.disk().kills()) {
            double reached = (double) Sizes.orZero(kill.limit());
            disk = reached == 0 ? disk : Sizes.max(disk, (long) (reached * (evidence.succeeded() ? 1 : AFTER_KILL)));
        }
        Long common = evidence.commonFilesKib();
        disk = disk == null || common == null ? null : Long.valueOf(disk + common);
        disk = Sizes.max(disk, afterUnknownLimit(evidence, Resource.DISK, 1));
        return new Outcome(
                memory, evidence.succeeded(), evidence.memory().kills().size(), longest, reserved, disk, true);
    }

    /**
     * An ad forgets the first request once a retry has raised it. That limit can be anything below what the job got next,
     * and HTCondor's samples missed whatever reached it, so only the later request is known to be safe.
     *
     * @param allowance by how much the advice will raise the result
     */
    private static @Nullable Long afterUnknownLimit(Evidence evidence, Resource resource, double allowance) {
        List<Kill> kills = evidence.of(resource).kills();
        Kill latest = kills.isEmpty() ? null : kills.get(kills.size() - 1);
        Long request = evidence.of(resource).request();
        boolean forgotten = latest != null
                && latest.enforced()
                && latest.limit() == null
                && !latest.run().numbers().has(resource.usage);
        return forgotten && request != null ? Long.valueOf((long) ((double) request / allowance)) : null;
    }
}
