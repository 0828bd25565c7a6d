package org.slotmeter.agent.publish.status;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.agent.publish.Anonymous;
import org.slotmeter.agent.work.Workers;
import org.slotmeter.htcondor.advice.Adviser;
import org.slotmeter.htcondor.advice.Pool;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.alerts.AlertRoutes;
import org.slotmeter.protocol.alerts.AlertView;
import org.slotmeter.protocol.http.HttpServer;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.http.JobRoutes;
import org.slotmeter.protocol.http.Response;
import org.slotmeter.protocol.http.Routes;
import org.slotmeter.protocol.metrics.MetricRoutes;
import org.slotmeter.protocol.metrics.Metrics;
import org.slotmeter.protocol.model.Host;

/** The agent's HTTP ports. Any job can take one while the agent restarts, and that must not stop the measuring. */
public final class StatusPorts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusPorts.class);
    private static final Duration RETRY = Duration.ofSeconds(5);

    /**
     * What is served, and where.
     *
     * @param metrics a port that serves only {@code /metrics}
     * @param patient whether a port that is taken is tried again, rather than an error
     */
    public record Settings(
            Endpoint status, @Nullable Endpoint metrics, boolean hideNames, boolean jobLabels, boolean patient) {}

    private final Map<Endpoint, Routes> waiting = new LinkedHashMap<>();
    private final List<HttpServer> servers = new ArrayList<>();
    private final Thread retrier = Workers.daemon("bind", this::retry);
    private final String url;

    public StatusPorts(Settings ports, Host host, NodeSource source, AlertView allAlerts) {
        AlertView alerts = ports.hideNames() ? Anonymous.alerts(allAlerts) : allAlerts;
        Consumer<Metrics> metrics = new NodeMetrics(source, alerts, ports.jobLabels())::addTo;
        Routes routes = MetricRoutes.addTo(
                        AlertRoutes.addTo(JobRoutes.of(source), source, alerts), "agent", source, metrics)
                .get(
                        "/v1/jobs/{key}/advice",
                        request -> Response.json(Adviser.adviseLike(
                                JobRoutes.ofJob(request, source::job),
                                source.jobs(JobQuery.of(JobQuery.States.ENDED)).jobs().stream(),
                                new Pool(host.memoryBytes() / MIB, null, null))));
        try {
            open(ports.status(), routes, ports.patient());
            url = servers.isEmpty()
                    ? "http://" + ports.status()
                    : servers.get(0).url();
            if (ports.metrics() != null) {
                open(ports.metrics(), MetricRoutes.addTo(new Routes(), "agent", source, metrics), ports.patient());
            }
        } catch (SlotmeterException refused) {
            servers.forEach(HttpServer::close);
            throw refused;
        }
        if (!waiting.isEmpty()) {
            retrier.start();
        }
    }

    public String url() {
        return url;
    }

    private void open(Endpoint endpoint, Routes routes, boolean patient) {
        try {
            servers.add(HttpServer.start(endpoint, routes));
        } catch (SlotmeterException taken) {
            if (!patient) {
                throw taken;
            }
            LOG.warn("{}. Measuring goes on, and the port is tried again until it is free", taken.getMessage());
            waiting.put(endpoint, routes);
        }
    }

    private void retry() {
        try {
            do {
                Thread.sleep(RETRY.toMillis());
            } while (!openWaiting());
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether none is left. */
    private synchronized boolean openWaiting() {
        for (Map.Entry<Endpoint, Routes> port : List.copyOf(waiting.entrySet())) {
            try {
                servers.add(HttpServer.start(port.getKey(), port.getValue()));
                LOG.info("{} is free, and is served now", port.getKey());
                waiting.remove(port.getKey());
            } catch (SlotmeterException taken) {
                LOG.debug("{}", taken.getMessage());
            }
        }
        return waiting.isEmpty();
    }

    @Override
    public synchronized void close() {
        waiting.clear();
        retrier.interrupt();
        servers.forEach(HttpServer::close);
    }
}
