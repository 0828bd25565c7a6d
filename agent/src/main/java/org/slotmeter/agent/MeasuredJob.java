package org.slotmeter.agent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.JobAccount;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.discover.Description;
import org.slotmeter.agent.discover.Epilogue;
import org.slotmeter.agent.discover.Job;
import org.slotmeter.agent.sample.Instruments;
import org.slotmeter.agent.sample.JobMeter;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Pace;
import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;

/** One job's way through the steps. */
final class MeasuredJob implements AutoCloseable {
    /** A job that has just begun gets its processes, cgroup and name within moments. */
    private static final Duration YOUTH = Duration.ofSeconds(5);

    private final Job job;
    private final Instruments instruments;
    private final JobMeter meter;
    private final JobAccount account;
    private @Nullable Identity reported;
    private @Nullable JobRecord lastReported;
    private int revision;
    private int outline;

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
    Report tick(Moment now, Pace pace) {
        boolean due = pace == Pace.REPORT
                || reported == null
                || outline() != outline
                || (job.revision() != revision && !job.describe(now).identity().equals(reported));
        revision = job.revision();
        account.observe(meter.tick(now, due ? Pace.REPORT : isYoung(now) ? Pace.SAMPLE : pace), now);
        if (!due) {
            return null;
        }
        Description description = job.describe(now);
        reported = description.identity();
        outline = outline();
        Report report = account.report(description, meter.measurement(), instruments.capacity(), now);
        lastReported = report.record();
        return report;
    }

    @Nullable
    JobRecord lastReported() {
        return lastReported;
    }

    boolean isPartlyHidden() {
        return meter.wasDenied();
    }

    /** A change in its containers, its cgroup or whether it has been walked is reported without waiting for the interval. */
    private int outline() {
        return job.containers().size() * 4 + (job.tree().cgroup() == null ? 0 : 2) + (meter.hasWalked() ? 1 : 0);
    }

    boolean needsEveryTick(Moment now) {
        return job.tree().cgroup() != null
                || job.sessions().cgroup() != null
                || !job.containers().isEmpty()
                || isYoung(now);
    }

    private boolean isYoung(Moment now) {
        return !now.isAtLeast(YOUTH, job.started());
    }

    /** For a command whose scratch outlives it, and whose reaped children left a high-water mark. */
    void takeLastLook(MeasuredCommand.Exit exit, Moment now) {
        meter.takeLastLook(new Activity(exit.cpuMillis(), exit.majorFaults(), null, null, null, null), now);
        account.allowPeakOf(exit.highWaterBytes());
    }

    Report finish(Epilogue epilogue, Moment endedAt, boolean isReport) {
        account.observe(meter.tick(endedAt, Pace.SAMPLE), endedAt);
        return account.finish(
                job.describe(endedAt), meter.measurement(), epilogue, instruments.capacity(), endedAt, isReport);
    }

    @Override
    public void close() {
        meter.close();
        job.close();
    }
}
