package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.JobShape;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.ReadDepth;
import org.slotmeter.agent.work.Source;

/** Reads one job's figures from one source. {@link JobMeter} lists them all. */
interface JobProbe extends AutoCloseable {
    /** Its cadence, budget and health, which it shares with the same probe of every other job. */
    Source source();

    /** Called on the sampling thread at its source's cadence. A read that can block goes to a {@code BackgroundRead}. */
    void read(JobShape job, Moment now, ReadDepth depth);

    /** Gives what it has read to a report. */
    void addTo(Measurement.Builder report, JobShape job, Moment now);

    /** Why it cannot read what it should of this job. The source is failing while any job has such a reason. */
    default @Nullable String problem() {
        return null;
    }

    @Override
    default void close() {}
}
