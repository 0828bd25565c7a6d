package org.slotmeter.agent.work;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A few threads for reads that can block for ever. Such a read cannot be cancelled, so another thread takes the place
 * of one that is stuck, up to a fixed number.
 */
public final class Workers {
    private static final int MOST_REPLACED = 16;
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ThreadPoolExecutor pool;
    private final int threads;
    private final Patience patience;
    private final Cost cost;
    private final Map<Thread, Long> busySince = new ConcurrentHashMap<>();

    public Workers(String name, int threads, Patience patience, Cost cost) {
        pool = new ThreadPoolExecutor(
                threads,
                threads + MOST_REPLACED,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                work -> daemon(name, work));
        pool.allowCoreThreadTimeOut(true);
        this.threads = threads;
        this.patience = patience;
        this.cost = cost;
    }

    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    public <T> Errand<T> errand() {
        return new Errand<>(this, patience);
    }

    <T> CompletableFuture<T> submit(Supplier<T> work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    long mark = cost.mark();
                    busySince.put(Thread.currentThread(), System.nanoTime());
                    try {
                        return work.get();
                    } finally {
                        busySince.remove(Thread.currentThread());
                        cost.addSince(mark);
                    }
                },
                pool);
    }

    /** Called while some work is overdue. */
    void replaceStuckThreads() {
        long now = System.nanoTime();
        int stuck = 0;
        for (long since : busySince.values()) {
            stuck += now - since > STUCK_NANOS ? 1 : 0;
        }
        int wanted = threads + Math.min(stuck, MOST_REPLACED);
        if (wanted != pool.getCorePoolSize()) {
            pool.setCorePoolSize(wanted);
        }
    }
}
