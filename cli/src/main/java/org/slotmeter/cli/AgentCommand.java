package org.slotmeter.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.slotmeter.agent.Agent;
import org.slotmeter.agent.detect.AlertSettings;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.SlotmeterException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "agent", description = "Measure this node's jobs, serve the result, and send it to a collector.")
final class AgentCommand implements Callable<Integer> {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            converter = Converters.ToEndpoint.class,
            description = "The status port. Default: 127.0.0.1:9670.")
    private Endpoint listen = new Endpoint("127.0.0.1", 9670);

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            converter = Converters.ToDuration.class,
            description = "How often each job is reported; memory is sampled twice a second regardless. Default: 10s.")
    private Duration interval = Duration.ofSeconds(10);

    @Option(
            names = "--watch-pid",
            paramLabel = "PID",
            description = "Measure this process and its descendants as a job. Repeatable.")
    private List<Integer> watchPids = new ArrayList<>();

    @Option(
            names = "--host-root",
            paramLabel = "DIR",
            description = "Where the host's /proc, /sys and execute directory are. Default: /.")
    private Path hostRoot = Path.of("/");

    @Option(
            names = "--alert",
            paramLabel = "KEY=VALUE",
            description = "Tune a rule, as in wasteful=off or near-limit.used=95%%. Repeatable.")
    private Map<String, String> alerts = new LinkedHashMap<>();

    @Option(
            names = "--startd-ads",
            paramLabel = "FILE",
            description = "The file that the startd's cron job reads. Default: ${DEFAULT-VALUE}.")
    private Path startdAds = Agent.Settings.USUAL_STARTD_ADS;

    @Mixin
    private ReceiverOptions receivers;

    @Mixin
    private OutboxOptions outbox;

    private AlertSettings alertSettings() {
        try {
            return AlertSettings.parse(alerts);
        } catch (IllegalArgumentException mistake) {
            throw SlotmeterException.badInput("--alert " + mistake.getMessage());
        }
    }

    @Override
    public Integer call() {
        if (interval.toMillis() < 100 || interval.toMinutes() > 60) {
            throw SlotmeterException.badInput("--interval must be from 100ms to 1h");
        }
        Agent.Settings settings = new Agent.Settings(
                listen, interval, watchPids, hostRoot, alertSettings(), receivers.receivers(), startdAds);
        return Daemons.runUntilSignalled(() -> Agent.start(settings, outbox::open));
    }
}
