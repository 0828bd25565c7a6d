package org.slotmeter.bench.collector;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.slotmeter.fixtures.QueuedBatches;
import org.slotmeter.protocol.stream.ReportEncoder;
import org.slotmeter.protocol.wire.Wire;

/**
 * A worker with 64 jobs, behind the real encoder and client. Rounds fall due on time whatever the collector does, and
 * are made only when they can be sent, so a backlog takes no memory. Used from its event loop alone.
 */
final class SimulatedAgent extends QueuedBatches {
    static final long JOBS = 64;

    /** 192,000 jobs that end at this rate end a million a day. */
    private static final int MEAN_REPORTS_PER_JOB = 1660;

    /** Real agents describe each job in full every ten minutes, at all phases of that cycle. */
    private static final int ROUNDS_PER_DESCRIPTION = 60;

    interface Observer {
        void acknowledged(int reports, long nanosSinceDue);
    }

    private final SplittableRandom random;
    private final ReportEncoder encoder;
    private final Observer observer;
    private final List<SimulatedJob> jobs = new ArrayList<>();
    private final Deque<Long> dueAt = new ArrayDeque<>();
    private int roundsMade;

    SimulatedAgent(String node, SplittableRandom random, Observer observer) {
        this.random = random;
        this.encoder = new ReportEncoder(node, random.nextLong());
        this.observer = observer;
        for (int i = 0; i < JOBS; i++) {
            long age = random.nextLong(MEAN_REPORTS_PER_JOB * SimulatedJob.REPORT_MILLIS);
            jobs.add(new SimulatedJob(random, System.currentTimeMillis() - age, age));
        }
    }

    static String nameOf(int index) {
        return "node" + index + ".pool.example";
    }

    synchronized void roundFallsDue(long nanos) {
        dueAt.add(nanos);
    }

    @Override
    public synchronized void rewind() {
        super.rewind();
        encoder.describeAgain();
    }

    @Override
    public synchronized Optional<Outgoing> next() {
        Optional<Outgoing> next = super.next();
        if (next.isEmpty() && roundsMade < dueAt.size()) {
            makeRound();
            next = super.next();
        }
        return next.map(outgoing -> new Outgoing(outgoing.batch(), () -> acknowledge(outgoing)));
    }

    private synchronized void acknowledge(Outgoing outgoing) {
        outgoing.acknowledged().run();
        roundsMade--;
        observer.acknowledged(outgoing.batch().getReportsCount(), System.nanoTime() - dueAt.remove());
    }

    /** A round is smaller than the size at which batches split, so it is exactly one. */
    private void makeRound() {
        if (random.nextInt(ROUNDS_PER_DESCRIPTION) == 0) {
            encoder.describeAgain();
        }
        long now = System.currentTimeMillis();
        List<Wire.Job> round = new ArrayList<>();
        for (int i = 0; i < JOBS; i++) {
            boolean ends = random.nextInt(MEAN_REPORTS_PER_JOB) == 0;
            round.add(
                    ends
                            ? jobs.set(i, new SimulatedJob(random, now, 0)).finalReport(now)
                            : jobs.get(i).nextReport(now));
        }
        add(encoder.encode(round));
        roundsMade++;
    }
}
