package org.slotmeter.protocol.alerts;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.slotmeter.protocol.http.Request;
import org.slotmeter.protocol.http.Response;
import org.slotmeter.protocol.http.Routes;
import org.slotmeter.protocol.model.Alert;

/** {@code /v1/alerts} and {@code /metrics}. */
public final class AlertRoutes {
    private static final int DEFAULT_LIMIT = 1000;
    private static final int MAX_LIMIT = 10_000;

    private AlertRoutes() {}

    public static Routes addTo(Routes routes, AlertSource source) {
        return routes.get("/v1/alerts", request -> Response.json(page(source, request)))
                .get("/metrics", request -> metrics(source));
    }

    private static AlertPage page(AlertSource source, Request request) {
        request.allowOnly(List.of("limit"));
        int limit = request.limit(DEFAULT_LIMIT, MAX_LIMIT);
        List<Alert> alerts = source.alerts(limit + 1);
        return new AlertPage(alerts.subList(0, Math.min(limit, alerts.size())), alerts.size() > limit);
    }

    private static Response metrics(AlertSource source) {
        GaugeSnapshot.Builder firing =
                GaugeSnapshot.builder().name("slotmeter_alerts_firing").help("Alerts that fire now.");
        source.firingCounts()
                .forEach((group, count) -> firing.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(Labels.of(
                                "kind",
                                group.kind(),
                                "severity",
                                group.severity().label()))
                        .value(count.doubleValue())
                        .build()));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, MetricSnapshots.of(firing.build()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return new Response(200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
    }
}
