package org.slotmeter.agent.docker;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The latest that its engine has said of a container. The engine's threads write here, and the sampler reads. */
public final class LiveContainer {
    /** Past this age the engine has hung, and its last figure is no longer the present one. */
    private static final Duration OLDEST_STATS = Duration.ofSeconds(30);

    private final Runnable wakeEngine;
    private final AtomicBoolean outdated = new AtomicBoolean();
    private volatile ContainerFacts facts;
    private volatile boolean running = true;
    private volatile boolean oomKilled;
    private volatile boolean statsWanted;
    private volatile boolean layerWanted;
    private volatile @Nullable ContainerStats stats;
    private volatile long statsNanos;
    private volatile @Nullable Long layerBytes;
    private volatile long layerDueNanos = System.nanoTime();

    LiveContainer(ContainerFacts facts, Runnable wakeEngine) {
        this.facts = facts;
        this.wakeEngine = wakeEngine;
    }

    public ContainerFacts facts() {
        return facts;
    }

    public boolean isRunning() {
        return running;
    }

    public boolean wasOomKilled() {
        return oomKilled || facts.oomKilled();
    }

    /** Asks for statistics from now on, and returns the latest. */
    public @Nullable ContainerStats stats() {
        if (!statsWanted) {
            statsWanted = true;
            wakeEngine.run();
        }
        return System.nanoTime() - statsNanos < OLDEST_STATS.toNanos() ? stats : null;
    }

    /** Asks for the writable layer's size from now on, and returns the latest. */
    public @Nullable Long layerBytes() {
        layerWanted = true;
        return layerBytes;
    }

    /** Stops the work that was asked for. */
    public void release() {
        statsWanted = false;
        layerWanted = false;
    }

    void update(ContainerFacts latest) {
        facts = latest;
    }

    void markOutdated() {
        outdated.set(true);
    }

    boolean takeOutdated() {
        return outdated.getAndSet(false);
    }

    void markStopped() {
        running = false;
    }

    void markOomKilled() {
        oomKilled = true;
    }

    boolean wantsStats() {
        return statsWanted;
    }

    void setStats(@Nullable ContainerStats latest) {
        statsNanos = System.nanoTime();
        stats = latest;
    }

    boolean isLayerDue(long nowNanos) {
        return layerWanted && nowNanos - layerDueNanos >= 0;
    }

    void setLayerBytes(@Nullable Long bytes) {
        layerBytes = bytes;
    }

    void restLayerUntil(long nanos) {
        layerDueNanos = nanos;
    }
}
