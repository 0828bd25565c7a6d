package org.slotmeter.agent;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.agent.detect.NodeFacts;
import org.slotmeter.agent.discover.StrayContainer;
import org.slotmeter.agent.discover.Watch;
import org.slotmeter.agent.kernel.Capabilities;
import org.slotmeter.agent.kernel.HostFacts;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.publish.Anonymous;
import org.slotmeter.agent.publish.Board;
import org.slotmeter.agent.publish.Outbox;
import org.slotmeter.agent.publish.StartdFeed;
import org.slotmeter.agent.publish.outbox.DurableOutbox;
import org.slotmeter.agent.publish.status.AgentStatus;
import org.slotmeter.agent.publish.status.NodeSource;
import org.slotmeter.agent.publish.status.StatusPorts;
import org.slotmeter.agent.work.Costs;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.SourceHealth;
import org.slotmeter.protocol.Release;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.alerts.Notifier;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.model.JobRecord;

/** The running daemon: the sampling thread, the status port and the outbox. */
public final class Agent implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    /** The first report should be whole. Later, a slow read joins a later tick rather than hold up this one. */
    private static final Duration FIRST_WAIT = Duration.ofSeconds(2);

    private static final Duration WAIT = Duration.ofMillis(100);

    private final AgentSettings settings;
    private final Host host;
    private final Board board;
    private final NodeSource source;
    private final Alerting alerting;
    private final StartdFeed feed;
    private final StatusPorts ports;
    private final Notifier notifier;
    private final Outbox outbox;
    private final Monitor monitor;
    private final List<String> missingCapabilities = Capabilities.missing();
    private final Ticker ticker = new Ticker();
    private final Instant startedAt = Moment.now().wall();
    private final Thread sampler = new Thread(this::sample, "sample");
    private volatile boolean stopping;

    private Agent(AgentSettings settings, Host host, ProcFs proc, Outbox outbox, Board board) {
        this.settings = settings;
        this.host = host;
        this.outbox = outbox;
        this.board = board;
        this.monitor = new Monitor(host, proc, settings.interval(), true, outbox.resumed(), ticker::wake);
        this.alerting = new Alerting(host, settings.alerts(), outbox, monitor.finder());
        this.feed = new StartdFeed(settings.startdAds());
        this.source = new NodeSource(host.name(), board, settings.ports().hideNames(), status());
        try {
            watchProcesses();
            this.ports = new StatusPorts(settings.ports(), host, source, alerting.source());
        } catch (SlotmeterException refused) {
            monitor.close();
            throw refused;
        }
        this.notifier = new Notifier(settings.receivers(), alerting.source());
    }

    /**
     * Returns once it samples.
     *
     * @param board new, or that of the agent that this one replaces in the same process
     */
    public static Agent start(AgentSettings settings, Board board) {
        ProcFs proc = ProcFs.under(settings.hostRoot());
        Host host = HostFacts.read(proc);
        Outbox outbox = DurableOutbox.open(settings.outbox(), host);
        try {
            Agent agent = new Agent(settings, host, proc, outbox, board);
            agent.sampler.start();
            LOG.info("agent {} on {} serves {}", Release.VERSION, host.name(), agent.url());
            return agent;
        } catch (RuntimeException failure) {
            outbox.close();
            throw failure;
        }
    }

    private void watchProcesses() {
        for (Watch watch : new LinkedHashSet<>(settings.watches())) {
            // One that has ended since an earlier agent watched it is no mistake.
            if (monitor.watch(watch, Moment.now()) == null
                    && Stream.concat(outbox.resumed().stream(), board.jobs())
                            .noneMatch(job -> Objects.equals(job.identity().pid(), watch.pid()))) {
                throw SlotmeterException.badInput("--watch-pid " + watch.pid() + ": no such process");
            }
        }
    }

    public String url() {
        return ports.url();
    }

    /** A number that changes with every tick that is completed. */
    public long progress() {
        return source.progress();
    }

    private void sample() {
        Duration period = Collections.min(List.of(Monitor.TICK, settings.interval()));
        tick(FIRST_WAIT);
        while (ticker.awaitTurn(period) && !stopping) {
            tick(WAIT);
        }
        // So that the next agent has the running jobs' peaks since the last report.
        monitor.reportAtNextTick();
        tick(WAIT);
    }

    private void tick(Duration wait) {
        long mark = monitor.costs().proc().mark();
        Moment now = Moment.now();
        Monitor.Round round = monitor.tick(now, wait);
        round.provisional().forEach(job -> board.post(job, now));
        if (round.intervalIsOver() || !round.reports().isEmpty()) {
            monitor.guard().run(() -> publish(round, now));
        }
        source.markProgress();
        monitor.costs().proc().addSince(mark);
    }

    private void publish(Monitor.Round round, Moment now) {
        List<JobRecord> records = round.reports().stream().map(Report::record).toList();
        outbox.publish(records);
        records.forEach(job -> board.post(job, now));
        board.forgetOld(now);
        source.postStatus(status());
        NodeFacts node = round.intervalIsOver() ? monitor.nodeFacts(outbox.droppedReports(), now) : null;
        feed.post(round.reports(), alerting.judge(round.reports(), node, now));
    }

    /** Reads the monitor now, on its own thread, and the rest when asked. */
    private Supplier<AgentStatus> status() {
        int cgroupVersion = monitor.hasUnifiedCgroups() ? 2 : 1;
        int jobs = monitor.runningJobs();
        List<SourceHealth.Status> sources = monitor.health();
        Costs costs = monitor.costs();
        List<ContainerUse> strays = monitor.finder().strayContainers().stream()
                .map(StrayContainer::container)
                .map(container -> settings.ports().hideNames() ? Anonymous.container(container) : container)
                .toList();
        return () -> new AgentStatus(
                "agent",
                Release.VERSION,
                host,
                startedAt,
                settings.interval().toMillis(),
                cgroupVersion,
                jobs,
                missingCapabilities,
                sources,
                costs.seconds(),
                strays,
                outbox.status());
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
        ports.close();
        notifier.close();
        alerting.close();
        feed.close();
        outbox.close();
        if (!sampler.isAlive()) {
            monitor.close();
        }
    }
}
