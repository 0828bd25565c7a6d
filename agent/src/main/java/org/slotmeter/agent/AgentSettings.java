package org.slotmeter.agent;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.detect.AlertSettings;
import org.slotmeter.agent.discover.Watch;
import org.slotmeter.agent.publish.outbox.OutboxConfig;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.alerts.Receivers;

/**
 * How an agent runs.
 *
 * @param interval how often each job is reported
 */
public record AgentSettings(
        Ports ports,
        Duration interval,
        List<Watch> watches,
        Path hostRoot,
        AlertSettings alerts,
        Receivers receivers,
        Path startdAds,
        OutboxConfig outbox) {
    public static final Path USUAL_STARTD_ADS = Path.of("/run/slotmeter/startd.ads");

    /**
     * What is served, and where.
     *
     * @param metrics a port that serves only {@code /metrics}
     * @param patient whether a port that is taken is tried again, rather than an error
     */
    public record Ports(
            Endpoint status, @Nullable Endpoint metrics, boolean hideNames, boolean jobLabels, boolean patient) {}
}
