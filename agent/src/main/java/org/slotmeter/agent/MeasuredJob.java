package org.slotmeter.agent;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.JobAccount;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.discover.Description;
import org.slotmeter.agent.discover.Epilogue;
import org.slotmeter.agent.discover.Job;
import org.slotmeter.agent.kernel.OwnChild;
import org.slotmeter.agent.sample.Instruments;
import org.slotmeter.agent.sample.JobMeter;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;

/** One job's way through the steps. */
final class MeasuredJob implements AutoCloseable {
    private final Job job;
    private final Instruments instruments;
    private final JobMeter meter;
    private final JobAccount account;
    private @Nullable Outline reported;

    /** A change in any of these is reported at once, without waiting for the interval. */
    private record Outline(Identity identity, int containers, boolean hasCgroup, boolean walked) {}

    MeasuredJob(Job job, Instruments instruments, String node, @Nullable JobRecord resumed) {
        this.job = job;
        this.instruments = instruments;
        meter = new JobMeter(instruments, job);
        account = new JobAccount(job.key(), node, job.started(), resumed);
    }

    Job job() {
        return job;
    }

    /** Samples the job, and returns a report if one is due. */
    @Nullable
    Report tick(Moment now, boolean intervalIsOver) {
        Description description = job.describe(now);
        boolean due = intervalIsOver || !outline(description).equals(reported);
        account.observe(meter.tick(now, due), now);
        if (!due) {
            return null;
        }
        reported = outline(description);
        return account.report(description, meter.measurement(), instruments.capacity(), now);
    }

    boolean isPartlyHidden() {
        return meter.wasDenied();
    }

    private Outline outline(Description description) {
        return new Outline(
                description.identity(), job.containers().size(), job.tree().cgroup() != null, meter.hasWalked());
    }

    /** For a command whose scratch outlives it, and whose reaped children left a high-water mark. */
    void takeLastLook(OwnChild.Exit exit, Moment now) {
        meter.takeLastLook(new Activity(exit.cpuMillis(), exit.majorFaults(), null, null, null, null), now);
        account.allowPeakOf(exit.highWaterBytes());
    }

    Report finish(Epilogue epilogue, Moment endedAt, boolean isReport) {
        account.observe(meter.tick(endedAt, false), endedAt);
        return account.finish(
                job.describe(endedAt), meter.measurement(), epilogue, instruments.capacity(), endedAt, isReport);
    }

    @Override
    public void close() {
        meter.close();
        job.close();
    }
}
