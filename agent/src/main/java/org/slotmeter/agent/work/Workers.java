package org.slotmeter.agent.work;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A fixed set of threads for reads that can block for ever. Such a read cannot be cancelled, so no thread is ever
 * added in its place.
 */
public final class Workers {
    private final Executor executor;
    private final Patience patience;

    public Workers(String name, int threads, Patience patience) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), work -> daemon(name, work));
        pool.allowCoreThreadTimeOut(true);
        this.executor = pool;
        this.patience = patience;
    }

    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    public <T> Errand<T> errand() {
        return new Errand<>(executor, patience);
    }
}
