package org.slotmeter.agent.publish;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;

/** The jobs that the status port shows. The sampling thread posts immutable records; readers never cause a read of the machine. */
public final class RecentJobs {
    private static final Duration ENDED_KEPT = Duration.ofHours(1);
    private static final int MOST_ENDED = 2000;

    /** Past this many, the oldest of the ended jobs keep only their last sample. */
    private static final int MOST_ENDED_WITH_SERIES = 200;

    private record Entry(JobRecord record, KeptSamples series) {}

    private record Ended(String key, Moment at) {}

    private final Map<String, Entry> jobs = new ConcurrentHashMap<>();
    private final Deque<Ended> ended = new ArrayDeque<>();
    private final Deque<String> endedWithSeries = new ArrayDeque<>();

    public void post(JobRecord record, Moment now) {
        Entry before = jobs.get(record.key());
        KeptSamples series = before == null ? KeptSamples.EMPTY : before.series();
        jobs.put(
                record.key(),
                new Entry(
                        record,
                        before != null && before.record().samples() == record.samples()
                                ? series
                                : series.with(record)));
        if (record.ending() != null && (before == null || before.record().ending() == null)) {
            ended.add(new Ended(record.key(), now));
            endedWithSeries.add(record.key());
        }
    }

    public void forgetOld(Moment now) {
        while (!ended.isEmpty()
                && (ended.size() > MOST_ENDED
                        || now.isAtLeast(ENDED_KEPT, ended.element().at()))) {
            jobs.remove(ended.remove().key());
        }
        while (endedWithSeries.size() > MOST_ENDED_WITH_SERIES) {
            jobs.computeIfPresent(
                    endedWithSeries.remove(),
                    (key, entry) -> new Entry(entry.record(), KeptSamples.EMPTY.with(entry.record())));
        }
    }

    public Stream<JobRecord> jobs() {
        return jobs.values().stream().map(Entry::record);
    }

    public Optional<JobRecord> job(String key) {
        return Optional.ofNullable(jobs.get(key)).map(Entry::record);
    }

    public Optional<List<Sample>> samples(String key) {
        return Optional.ofNullable(jobs.get(key)).map(entry -> entry.series().samples());
    }
}
