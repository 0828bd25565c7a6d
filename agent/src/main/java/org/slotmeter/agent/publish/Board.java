package org.slotmeter.agent.publish;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.http.JobSource;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;

/** What the status port shows. The sampling thread posts immutable records; readers never cause a read of the machine. */
public final class Board implements JobSource {
    private static final Duration ENDED_KEPT = Duration.ofHours(1);
    private static final int MOST_ENDED = 2000;
    private static final Duration STALLED = Duration.ofSeconds(30);

    private record Entry(JobRecord record, Series series) {}

    private record Ended(String key, Moment at) {}

    private final Map<String, Entry> jobs = new ConcurrentHashMap<>();
    private final Deque<Ended> ended = new ArrayDeque<>();
    private volatile Supplier<Object> status = Map::of;
    private volatile long progressNanos = System.nanoTime();

    public void post(JobRecord record, Moment now) {
        Entry before = jobs.get(record.key());
        Series series = before == null ? Series.EMPTY : before.series();
        jobs.put(
                record.key(),
                new Entry(
                        record,
                        before != null && before.record().samples() == record.samples()
                                ? series
                                : series.with(record)));
        if (record.ending() != null && (before == null || before.record().ending() == null)) {
            ended.add(new Ended(record.key(), now));
        }
    }

    /** Called after every tick. */
    public void markProgress(Moment now) {
        progressNanos = System.nanoTime();
        while (!ended.isEmpty()
                && (ended.size() > MOST_ENDED
                        || now.isAtLeast(ENDED_KEPT, ended.element().at()))) {
            jobs.remove(ended.remove().key());
        }
    }

    public void postStatus(Supplier<Object> latest) {
        status = latest;
    }

    @Override
    public Object status() {
        return status.get();
    }

    @Override
    public Optional<String> problem() {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - progressNanos);
        return seconds < STALLED.toSeconds()
                ? Optional.empty()
                : Optional.of("sampling has made no progress for " + seconds + " s");
    }

    @Override
    public JobPage jobs(JobQuery query) {
        return query.page(jobs.values().stream().map(Entry::record).toList());
    }

    @Override
    public Optional<JobRecord> job(String key) {
        return Optional.ofNullable(jobs.get(key)).map(Entry::record);
    }

    @Override
    public Optional<List<Sample>> samples(String key) {
        return Optional.ofNullable(jobs.get(key)).map(entry -> entry.series().samples());
    }
}
