package org.slotmeter.web;

import java.util.function.Consumer;
import java.util.function.Function;
import org.slotmeter.protocol.alerts.AlertRoutes;
import org.slotmeter.protocol.alerts.AlertView;
import org.slotmeter.protocol.http.JobRoutes;
import org.slotmeter.protocol.http.JobSource;
import org.slotmeter.protocol.http.Response;
import org.slotmeter.protocol.http.Routes;
import org.slotmeter.protocol.metrics.MetricRoutes;
import org.slotmeter.protocol.metrics.Metrics;
import org.slotmeter.protocol.model.JobRecord;

/**
 * The routes that an agent and a collector both have.
 *
 * @param role {@code agent} or {@code collector}
 * @param ownSeries adds the series that only this daemon has
 * @param adviceFor what jobs like this one should request
 */
public record DaemonRoutes(
        String role,
        JobSource jobs,
        AlertView alerts,
        Consumer<Metrics> ownSeries,
        Function<JobRecord, Object> adviceFor) {
    /** The page, jobs, alerts, advice and metrics. The caller may add more. */
    public Routes all() {
        return MetricRoutes.addTo(AlertRoutes.addTo(JobRoutes.of(jobs), jobs, alerts), role, jobs, ownSeries)
                .get(
                        "/v1/jobs/{key}/advice",
                        request -> Response.json(adviceFor.apply(JobRoutes.ofJob(request, jobs::job))));
    }

    /** For a port that anyone may read. */
    public Routes onlyMetrics() {
        return MetricRoutes.addTo(new Routes(), role, jobs, ownSeries);
    }
}
