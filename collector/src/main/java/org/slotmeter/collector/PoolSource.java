package org.slotmeter.collector;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.collector.store.Store;
import org.slotmeter.protocol.http.HttpException;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.http.JobSource;
import org.slotmeter.protocol.http.RunningQuery;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.UsageSummary;

/** Answers the shared routes from the store. */
final class PoolSource implements JobSource {
    /** A summary is kept for this many times as long as it took to make, which bounds its share of a processor. */
    private static final int SUMMARY_LIFE = 30;

    private final Store store;
    private final Supplier<Object> status;
    private final BooleanSupplier storeFails;
    private @Nullable UsageSummary summary;
    private long summaryExpiresAt;

    PoolSource(Store store, Supplier<Object> status, BooleanSupplier storeFails) {
        this.store = store;
        this.status = status;
        this.storeFails = storeFails;
    }

    @Override
    public Object status() {
        return status.get();
    }

    /** Says no more than that, since this route asks for no credentials. */
    @Override
    public Optional<String> problem() {
        return storeFails.getAsBoolean()
                ? Optional.of("the store cannot be written; the log says why")
                : Optional.empty();
    }

    @Override
    public JobPage jobs(JobQuery query) {
        try {
            return store.jobs(query);
        } catch (IllegalArgumentException foreignCursor) {
            throw new HttpException(400, String.valueOf(foreignCursor.getMessage()));
        }
    }

    @Override
    public RunningQuery.Page running(RunningQuery query) {
        return store.running(query);
    }

    @Override
    public synchronized UsageSummary summary() {
        long start = System.nanoTime();
        if (summary == null || start - summaryExpiresAt >= 0) {
            summary = store.summary();
            summaryExpiresAt =
                    start + Math.min(TimeUnit.MINUTES.toNanos(1), (System.nanoTime() - start) * SUMMARY_LIFE);
        }
        return summary;
    }

    @Override
    public Optional<JobRecord> job(String key) {
        return store.job(key);
    }

    @Override
    public Optional<List<Sample>> samples(String key) {
        return store.samples(key);
    }
}
