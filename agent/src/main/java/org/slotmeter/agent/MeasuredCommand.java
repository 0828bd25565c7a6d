package org.slotmeter.agent;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Epilogue;
import org.slotmeter.agent.discover.Watch;
import org.slotmeter.agent.kernel.HostFacts;
import org.slotmeter.agent.kernel.OwnChild;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.agent.work.Workers;
import org.slotmeter.htcondor.ads.JobAd;
import org.slotmeter.protocol.model.JobRecord;

/** Runs one command and measures it as a job. */
public final class MeasuredCommand {
    /** A command may be brief, and its owner is waiting for the figures, so it is sampled faster than a node's jobs. */
    private static final Duration TICK = Duration.ofMillis(100);

    private static final Duration INTERVAL = Duration.ofMillis(500);

    private static final int SIGINT = 2;

    /** The final record, and the exit status to pass on. */
    public record Outcome(JobRecord job, int status) {}

    private final Ticker ticker;
    private final Monitor monitor;
    private final OwnChild child;
    private final MeasuredJob job;

    private MeasuredCommand(Ticker ticker, Monitor monitor, OwnChild child, @Nullable Path scratch) {
        this.ticker = ticker;
        this.monitor = monitor;
        this.child = child;
        this.job = requireNonNull(monitor.watch(new Watch(child.pid(), scratch, true, JobAd.NONE), Moment.now()));
    }

    /**
     * Starts the command that makes up this process's last arguments.
     *
     * @throws FileNotFoundException if there is no such command
     */
    public static MeasuredCommand start(int wordCount, @Nullable Path scratch) throws IOException {
        ProcFs proc = ProcFs.under(Path.of("/"));
        Ticker ticker = new Ticker();
        Monitor monitor = new Monitor(HostFacts.read(proc), proc, INTERVAL, false, List.of(), ticker::wake);
        monitor.tick(Moment.now(), Duration.ZERO);

        return new MeasuredCommand(ticker, monitor, OwnChild.start(OwnChild.lastOwnArguments(wordCount)), scratch);
    }

    /** Passes a signal on, unless it is a Ctrl-C, which the terminal has sent to the command too. */
    public void signal(int number) {
        if (number != SIGINT || !OwnChild.isInTerminalsForeground()) {
            child.signal(number);
        }
    }

    public Outcome await() {
        Thread waiter = Workers.daemon("wait", () -> {
            child.awaitExit();
            ticker.wake();
        });
        waiter.start();
        do {
            monitor.tick(Moment.now(), TICK);
        } while (ticker.awaitTurn(TICK) && waiter.isAlive());
        Moment now = Moment.now();
        OwnChild.Exit exit = child.reap();
        job.takeLastLook(exit, now);
        JobRecord record =
                job.finish(Epilogue.ofExit(exit.waitStatus()), now, true).record();
        monitor.close();
        return new Outcome(record, exit.status());
    }
}
