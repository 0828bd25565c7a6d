package org.slotmeter.agent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.detect.AlertSettings;
import org.slotmeter.agent.detect.NodeFacts;
import org.slotmeter.agent.discover.StrayContainer;
import org.slotmeter.agent.discover.Watch;
import org.slotmeter.agent.kernel.HostFacts;
import org.slotmeter.agent.kernel.HostRoot;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.Syscalls;
import org.slotmeter.agent.publish.Board;
import org.slotmeter.agent.publish.Outbox;
import org.slotmeter.agent.publish.StartdFeed;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.SourceHealth;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.Release;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.alerts.AlertRoutes;
import org.slotmeter.protocol.alerts.Notifier;
import org.slotmeter.protocol.alerts.Receivers;
import org.slotmeter.protocol.http.HttpServer;
import org.slotmeter.protocol.http.JobRoutes;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.model.JobRecord;

/** The running daemon: the sampling thread, the status port and the outbox. */
public final class Agent implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    /** The first report should be whole. Later, a slow read joins a later tick rather than hold up this one. */
    private static final Duration FIRST_WAIT = Duration.ofSeconds(2);

    private static final Duration WAIT = Duration.ofMillis(100);

    /**
     * How to run.
     *
     * @param interval how often each job is reported
     */
    public record Settings(
            Endpoint listen,
            Duration interval,
            List<Integer> watchPids,
            Path hostRoot,
            AlertSettings alerts,
            Receivers receivers,
            Path startdAds) {
        public static final Path USUAL_STARTD_ADS = Path.of("/run/slotmeter/startd.ads");
    }

    private final Settings settings;
    private final Host host;
    private final Board board = new Board();
    private final Alerting alerting;
    private final StartdFeed feed;
    private final HttpServer server;
    private final Notifier notifier;
    private final Outbox outbox;
    private final Monitor monitor;
    private final Ticker ticker = new Ticker();
    private final Instant startedAt = Moment.now().wall();
    private final Thread sampler = new Thread(this::sample, "sample");
    private volatile boolean stopping;

    private Agent(Settings settings, Host host, ProcFs proc, Outbox outbox) {
        this.settings = settings;
        this.host = host;

        this.outbox = outbox;
        this.monitor = new Monitor(host, proc, settings.interval(), true, outbox.resumed(), ticker::wake);
        this.alerting = new Alerting(host, settings.alerts(), outbox, monitor.finder());
        this.feed = new StartdFeed(settings.startdAds());
        watchProcesses();
        postStatus();
        this.server = HttpServer.start(settings.listen(), AlertRoutes.addTo(JobRoutes.of(board), alerting.source()));
        this.notifier = new Notifier(settings.receivers(), alerting.source());
    }

    public static Agent start(Settings settings, Function<Host, Outbox> openOutbox) {
        ProcFs proc = procUnder(settings.hostRoot());
        Host host = HostFacts.read(proc);
        Outbox outbox = openOutbox.apply(host);
        try {
            Agent agent = new Agent(settings, host, proc, outbox);
            agent.sampler.start();
            LOG.info("agent {} on {} serves {}", Release.VERSION, host.name(), agent.url());
            return agent;
        } catch (RuntimeException failure) {
            outbox.close();
            throw failure;
        }
    }

    static ProcFs procUnder(Path hostRoot) {
        if (!Files.isDirectory(hostRoot.resolve("proc"))) {
            throw SlotmeterException.badInput(
                    hostRoot.resolve("proc") + " is not a directory; the host's root must hold Linux's /proc");
        }
        try {
            if (!Syscalls.isSupported()) {
                throw SlotmeterException.failed("measuring needs Linux on x86-64 or arm64");
            }
        } catch (UnsatisfiedLinkError noexec) {
            throw SlotmeterException.failed(
                    "cannot load JNA's native library; set SLOTMETER_JAVA_OPTS=-Djna.tmpdir=DIR to a directory that is not noexec",
                    noexec);
        }
        return new ProcFs(new HostRoot(hostRoot));
    }

    private void watchProcesses() {
        for (int pid : new LinkedHashSet<>(settings.watchPids())) {
            boolean found = monitor.watch(new Watch(pid, null, false), Moment.now()) != null;
            // One that ended while the agent was down is no mistake: its record is still to be closed.
            if (!found
                    && outbox.resumed().stream()
                            .noneMatch(job -> Objects.equals(job.identity().pid(), pid))) {
                throw SlotmeterException.badInput("--watch-pid " + pid + ": no such process");
            }
        }
    }

    public String url() {
        return server.url();
    }

    private void sample() {
        Duration period = Collections.min(List.of(Monitor.TICK, settings.interval()));
        Duration wait = FIRST_WAIT;
        do {
            Moment now = Moment.now();
            Monitor.Round round = monitor.tick(now, wait);
            wait = WAIT;
            round.provisional().forEach(job -> board.post(job, now));
            if (round.intervalIsOver() || !round.reports().isEmpty()) {
                monitor.guarded(() -> publish(round, now));
            }
            board.markProgress(now);
        } while (ticker.awaitTurn(period) && !stopping);
    }

    private void publish(Monitor.Round round, Moment now) {
        List<JobRecord> records = round.reports().stream().map(Report::record).toList();
        outbox.publish(records);
        records.forEach(job -> board.post(job, now));
        postStatus();
        NodeFacts node = round.intervalIsOver() ? monitor.nodeFacts(outbox.droppedReports(), now) : null;
        feed.post(round.reports(), alerting.judge(round.reports(), node, now));
    }

    private void postStatus() {
        int cgroupVersion = monitor.hasUnifiedCgroups() ? 2 : 1;
        int jobs = monitor.runningJobs();
        List<SourceHealth.Status> sources = monitor.health();
        List<ContainerUse> strays = monitor.finder().strayContainers().stream()
                .map(StrayContainer::container)
                .toList();
        board.postStatus(() -> new AgentStatus(
                "agent",
                Release.VERSION,
                host,
                startedAt,
                settings.interval().toMillis(),
                cgroupVersion,
                jobs,
                sources,
                strays,
                outbox.status()));
    }

    /** Running jobs stay open: the next agent takes them up. */
    @Override
    public void close() {
        stopping = true;
        ticker.wake();
        try {
            sampler.join(TimeUnit.SECONDS.toMillis(5));
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
        server.close();
        notifier.close();
        alerting.close();
        feed.close();
        outbox.close();
        if (!sampler.isAlive()) {
            monitor.close();
        }
    }
}
