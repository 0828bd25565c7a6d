package org.slotmeter.agent.correct;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Epilogue;
import org.slotmeter.agent.sample.OomKill;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.Hold;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** Decides how a run ended, from the kernel's counters and HTCondor's records. */
public final class Endings {
    private static final int SIGNAL_BITS = 0x7f;

    private Endings() {}

    /**
     * The ending that the evidence supports.
     *
     * @param kill an out-of-memory kill at the very end of the run
     * @param excess one shortly before the end. The node records no subcode, so this is taken for the cause of a hold
     */
    static Ending of(
            Epilogue epilogue, @Nullable OomKill kill, @Nullable Excess excess, Instant at, boolean witnessed) {
        FinishedRun run = epilogue.run();
        Hold hold = epilogue.hold();
        Integer status = epilogue.waitStatus();
        boolean recorded = run != null && (run.exitCode() != null || run.signal() != null);
        Integer exitCode = run != null && recorded
                ? run.exitCode()
                : status != null && (status & SIGNAL_BITS) == 0 ? Integer.valueOf(status >> 8 & 0xff) : null;
        Integer signal = run != null && recorded
                ? run.signal()
                : status != null && exitCode == null ? Integer.valueOf(status & SIGNAL_BITS) : null;
        Integer holdCode = hold == null ? null : hold.code();
        boolean heldForMemory = hold != null && hold.code() == Hold.OUT_OF_RESOURCES;
        if (heldForMemory || (kill != null && !Objects.equals(exitCode, 0))) {
            // HTCondor's hold names the job's limit; only the kernel's counters can show that it was another's.
            Ending.OomScope scope = kill == null ? Ending.OomScope.JOB_LIMIT : kill.scope();
            return new Ending(
                    Ending.Kind.OUT_OF_MEMORY,
                    at,
                    witnessed,
                    exitCode,
                    signal,
                    holdCode,
                    null,
                    hold == null ? describe(scope) : hold.reason(),
                    scope);
        }
        if (hold != null) {
            return new Ending(
                    Ending.Kind.HOLD,
                    at,
                    witnessed,
                    exitCode,
                    signal,
                    holdCode,
                    excess == null ? null : excess.subcode(),
                    hold.reason(),
                    null);
        }
        if (run != null && !run.ofItsOwnAccord() && status == null) {
            return new Ending(
                    Ending.Kind.EVICTION,
                    at,
                    witnessed,
                    exitCode,
                    signal,
                    null,
                    null,
                    "HTCondor stopped it: it was preempted, or vacated, held or removed from the submit side",
                    null);
        }
        if (exitCode != null || signal != null) {
            return new Ending(Ending.Kind.EXIT, at, witnessed, exitCode, signal, null, null, null, null);
        }
        return Ending.unknown(
                at,
                witnessed,
                witnessed ? "nothing on this node records how it ended" : "it ended while no agent was watching");
    }

    /** The final record of a job that was running when the last agent stopped, and is gone now. */
    public static JobRecord closeUnwitnessed(JobRecord last, Epilogue epilogue) {
        Sample sample = last.sample();
        Ending ending = of(
                epilogue,
                null,
                null,
                epilogue.run() == null ? sample.measuredAt() : epilogue.run().at(),
                false);
        Long reached =
                ending.oomScope() == Ending.OomScope.JOB_LIMIT ? sample.memory().limitBytes() : null;
        Memory memory = MemoryFigures.withPeaks(
                sample.memory(),
                Sizes.max(sample.memory().peakBytes(), reached),
                sample.memory().peakUpperBytes());
        return new JobRecord(
                last.key(),
                last.node(),
                last.identity(),
                new Sample(
                        sample.measuredAt(),
                        sample.runMillis(),
                        sample.processes(),
                        memory,
                        sample.disk(),
                        sample.activity(),
                        sample.htcondor()),
                last.corrections(),
                last.breakdown(),
                ending,
                last.samples() + 1);
    }

    public static String describe(Ending.OomScope scope) {
        return switch (scope) {
            case JOB_LIMIT -> "killed at its own memory limit";
            case CHILD_LIMIT -> "killed at the limit of a cgroup or container that it made itself";
            case HOST -> "killed because the machine, not the job, ran out of memory";
        };
    }
}
