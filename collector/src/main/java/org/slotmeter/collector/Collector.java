package org.slotmeter.collector;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.collector.store.Store;
import org.slotmeter.collector.store.StoredAlerts;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.Release;
import org.slotmeter.protocol.alerts.AlertRoutes;
import org.slotmeter.protocol.alerts.Notifier;
import org.slotmeter.protocol.http.HttpServer;
import org.slotmeter.protocol.http.JobRoutes;
import org.slotmeter.protocol.http.Routes;
import org.slotmeter.protocol.metrics.MetricRoutes;
import org.slotmeter.protocol.metrics.Metrics;
import org.slotmeter.protocol.stream.StreamServer;

/** A running collector: the stream's port, the store, and the HTTP port. */
public final class Collector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Collector.class);
    private static final Duration ALERT_REVIEW = Duration.ofSeconds(2);

    /**
     * The value of {@code /v1/status}.
     *
     * @param received counted since this collector started
     */
    record Status(
            String role,
            String version,
            Instant startedAt,
            Endpoint listen,
            StreamServer.Counts stream,
            Store.Appended received,
            Store.Status store) {}

    private final Instant startedAt = Instant.ofEpochMilli(System.currentTimeMillis());
    private final Store store;
    private final Intake intake;
    private final Worker intakeWorker;
    private final Worker housekeepingWorker;
    private final StreamServer stream;
    private final HttpServer http;

    /** Each part that is open, the newest first. */
    private final Deque<Runnable> closers;

    private Collector(CollectorConfig config, Deque<Runnable> closers) {
        this.closers = closers;
        StreamServer.Access access = Gate.forAgents(config.security());
        HttpServer.Options readers = Gate.forReaders(config);

        store = Store.claim(config.store(), config.retention(), InstantSource.system());
        closers.push(store::close);

        Housekeeping housekeeping = new Housekeeping(store, config.retention());
        intake = new Intake(store, housekeeping::inboxHasRoom, housekeeping::wake);
        intakeWorker = new Worker("intake", intake::commitSome);
        closers.push(intakeWorker::close);
        BooleanSupplier listening = () ->
                intakeWorker.timeWithoutFailure().compareTo(config.retention().silentAfter()) > 0;
        housekeepingWorker = new Worker("housekeeping", () -> housekeeping.step(listening));
        closers.push(housekeepingWorker::close);

        StoreHealth health = new StoreHealth(store, intake);
        Worker prober = new Worker("store-probe", health::probe);
        closers.push(prober::close);
        closers.push(new Worker("store-health", health::logSilence)::close);

        StoredAlerts alerts = store.alerts();
        closers.push(new Worker("alerts", () -> {
            if (listening.getAsBoolean()) {
                alerts.review(config.alerting().nodeSilent());
            }
            return ALERT_REVIEW;
        })::close);
        closers.push(new Notifier(config.alerting().receivers(), alerts)::close);

        stream = StreamServer.start(config.listen(), access, config.limits(), intake::offer);
        closers.push(stream::close);
        PoolSource source = new PoolSource(
                store,
                this::status,
                () -> health.isSilent()
                        || intakeWorker
                                .problem()
                                .or(housekeepingWorker::problem)
                                .or(prober::problem)
                                .isPresent());
        PoolMetrics poolMetrics = new PoolMetrics(store, source, intake, stream);
        closers.push(poolMetrics::close);
        Consumer<Metrics> metrics = poolMetrics::addTo;
        Routes routes = MetricRoutes.addTo(
                AlertRoutes.addTo(JobRoutes.of(source), source, alerts), "collector", source, metrics);
        http = HttpServer.start(config.http(), PoolRoutes.addTo(routes, store), readers);
        closers.push(http::close);
        if (config.metrics() != null) {
            closers.push(HttpServer.start(
                    config.metrics(), MetricRoutes.addTo(new Routes(), "collector", source, metrics))::close);
        }
    }

    /** Returns once both ports are open. A bad file, a busy port or a store that cannot be used is a {@link SlotmeterException}. */
    public static Collector start(CollectorConfig config) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            Collector collector = new Collector(config, closers);
            LOG.info(
                    "Collector {} takes agents on {}, answers on {} and stores in {}",
                    Release.VERSION,
                    collector.streamAddress(),
                    collector.url(),
                    collector.store.status().location());
            return collector;
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    public Endpoint streamAddress() {
        return stream.address();
    }

    public String url() {
        return http.url();
    }

    @Override
    public void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private Status status() {
        return new Status(
                "collector",
                Release.VERSION,
                startedAt,
                stream.address(),
                stream.counts(),
                intake.appended(),
                store.status());
    }
}
