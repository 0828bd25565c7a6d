package org.slotmeter.bench.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slotmeter.acceptance.KillableDaemon;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.fixtures.QueuedBatches;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.stream.ReportEncoder;
import org.slotmeter.protocol.stream.StreamClient;
import org.slotmeter.protocol.wire.AlertCodec;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

/** One more agent, which times how long an alert and a job's end take from being sent to being shown. */
final class NewsTimer implements AutoCloseable {
    private static final long REST_MILLIS = 200;

    final Timings alerts = new Timings();
    final Timings endings = new Timings();

    private final KillableDaemon collector;
    private final QueuedBatches batches = new QueuedBatches();
    private final ReportEncoder encoder = new ReportEncoder(Jobs.HOST.name(), 1);
    private final StreamClient client;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Future<Long> sent;
    private volatile boolean stopping;

    NewsTimer(KillableDaemon collector, StreamClient.Settings settings) {
        this.collector = collector;
        client = StreamClient.start(settings, batches);
        sent = thread.submit(this::run);
    }

    private long run() throws Exception {
        long reports = 0;
        for (; !stopping; reports += 2) {
            JobRecord job =
                    Jobs.of("news" + reports, "0." + reports, "news" + reports, null, "fit", Instant.now(), 0, 1);
            time(
                    encoder.encodeAlerts(
                            List.of(AlertCodec.encode(Jobs.alert(job, "oom-killed", Alert.Severity.WARNING)))),
                    "/v1/alerts?owner=" + job.key(),
                    alerts);
            time(
                    encoder.encode(List.of(JobCodec.encode(Jobs.ended(job, Ending.Kind.OUT_OF_MEMORY)))),
                    "/v1/jobs?state=ended&owner=" + job.key(),
                    endings);
        }
        return reports;
    }

    private void time(List<Wire.Batch> news, String query, Timings times) throws Exception {
        long start = System.nanoTime();
        batches.add(news);
        client.wake();
        while (!new String(collector.fetch(query), UTF_8).contains("news")) {
            Thread.sleep(50);
        }
        times.add(System.nanoTime() - start);
        Thread.sleep(REST_MILLIS);
    }

    /** Returns how many reports it sent. */
    long stop() throws ExecutionException, InterruptedException {
        stopping = true;
        return sent.get();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        client.close();
    }
}
