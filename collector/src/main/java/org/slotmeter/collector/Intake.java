package org.slotmeter.collector;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slotmeter.collector.store.Store;
import org.slotmeter.protocol.stream.Delivery;

/** Commits what agents deliver, in groups and in order of arrival, and acknowledges each only afterwards. */
final class Intake {
    private static final long MAX_GROUP_BYTES = 4 << 20;
    private static final int MAX_GROUP_DELIVERIES = 2000;

    /** The wait that lets one commit serve many agents. */
    private static final Duration GATHER = Duration.ofMillis(25);

    private final Store store;
    private final BooleanSupplier inboxHasRoom;
    private final Runnable onCommit;
    private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    private final List<Delivery> waiting = new ArrayList<>();
    private final AtomicLong reports = new AtomicLong();
    private final AtomicLong repeats = new AtomicLong();
    private volatile @Nullable Long committingSince;

    Intake(Store store, BooleanSupplier inboxHasRoom, Runnable onCommit) {
        this.store = store;
        this.inboxHasRoom = inboxHasRoom;
        this.onCommit = onCommit;
    }

    /** Never blocks. The stream server bounds what can be waiting here. */
    void offer(Delivery delivery) {
        arrived.add(delivery);
    }

    /** Since the collector started. */
    Store.Appended appended() {
        return new Store.Appended(reports.get(), repeats.get());
    }

    /** How long the commit under way has taken so far. */
    Duration timeInCommit() {
        Long since = committingSince;
        return since == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
    }

    /** If the commit fails, the group stays first in line. */
    Duration commitSome() throws InterruptedException {
        if (waiting.isEmpty()) {
            waiting.add(arrived.take());
        }
        arrived.drainTo(waiting);
        forgetAbandoned();
        if (!inboxHasRoom.getAsBoolean()) {
            return GATHER;
        }
        List<Delivery> group = waiting.subList(0, groupSize());
        Store.Appended appended;
        committingSince = System.nanoTime();
        try {
            appended = store.append(group);
        } finally {
            committingSince = null;
        }
        reports.addAndGet(appended.reports());
        repeats.addAndGet(appended.repeats());
        group.forEach(delivery -> delivery.done().run());
        group.clear();
        onCommit.run();
        return waiting.isEmpty() ? GATHER : Duration.ZERO;
    }

    /** Otherwise every reconnection during an outage of the store would add its copy of a batch. */
    private void forgetAbandoned() {
        waiting.removeIf(delivery -> {
            boolean abandoned = delivery.abandoned().getAsBoolean();
            if (abandoned) {
                delivery.done().run();
            }
            return abandoned;
        });
    }

    private int groupSize() {
        int size = 0;
        for (long bytes = 0; size < Math.min(waiting.size(), MAX_GROUP_DELIVERIES) && bytes < MAX_GROUP_BYTES; size++) {
            Delivery.Reports batch = waiting.get(size).batch();
            bytes += batch == null ? 0 : batch.frame().length;
        }
        return size;
    }
}
