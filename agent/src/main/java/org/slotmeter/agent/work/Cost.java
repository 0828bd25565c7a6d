package org.slotmeter.agent.work;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The processor time that reading one source has taken. */
public final class Cost {
    private final LongSupplier threadCpuNanos;
    private final AtomicLong nanos = new AtomicLong();

    public Cost(LongSupplier threadCpuNanos) {
        this.threadCpuNanos = threadCpuNanos;
    }

    /** A mark to pass to {@link #addSince}, on the same thread. */
    public long mark() {
        return threadCpuNanos.getAsLong();
    }

    public void addSince(long mark) {
        nanos.addAndGet(mark() - mark);
    }

    public double seconds() {
        return (double) nanos.get() / 1e9;
    }
}
