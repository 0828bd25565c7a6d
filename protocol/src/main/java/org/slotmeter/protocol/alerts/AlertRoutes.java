package org.slotmeter.protocol.alerts;

import java.util.List;
import org.slotmeter.protocol.http.JobRoutes;
import org.slotmeter.protocol.http.JobSource;
import org.slotmeter.protocol.http.Request;
import org.slotmeter.protocol.http.Response;
import org.slotmeter.protocol.http.Routes;
import org.slotmeter.protocol.model.Alert;

/** The routes for alerts. */
public final class AlertRoutes {
    private static final int DEFAULT_LIMIT = 1000;
    private static final int MAX_LIMIT = 10_000;

    private AlertRoutes() {}

    public static Routes addTo(Routes routes, JobSource jobs, AlertView source) {
        return routes.get("/v1/alerts", request -> Response.json(page(source, request)))
                .get(
                        "/v1/jobs/{key}/alerts",
                        request -> Response.json(
                                new AlertPage(source.alertsOf(JobRoutes.ofJob(request, jobs::job)), false)));
    }

    private static AlertPage page(AlertView source, Request request) {
        request.allowOnly(List.of("limit"));
        int limit = request.limit(DEFAULT_LIMIT, MAX_LIMIT);
        List<Alert> alerts = source.alerts(limit + 1);
        return new AlertPage(alerts.subList(0, Math.min(limit, alerts.size())), alerts.size() > limit);
    }
}
