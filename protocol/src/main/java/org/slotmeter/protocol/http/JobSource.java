package org.slotmeter.protocol.http;

import java.util.List;
import java.util.Optional;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.UsageSummary;

/** What the shared routes ask of an agent or a collector. Called from several threads. */
public interface JobSource {
    /** The value of {@code /v1/status}. */
    Object status();

    /** Why the daemon cannot do its work now. {@code /healthz} fails while there is such a reason. */
    default Optional<String> problem() {
        return Optional.empty();
    }

    JobPage jobs(JobQuery query);

    RunningQuery.Page running(RunningQuery query);

    UsageSummary summary();

    Optional<JobRecord> job(String key);

    /** A job's series, oldest first; empty if there is no such job. */
    Optional<List<Sample>> samples(String key);
}
