package org.slotmeter.collector;

import static java.util.Objects.requireNonNullElse;

import org.slotmeter.collector.store.Store;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.metrics.MetricRoutes;
import org.slotmeter.protocol.metrics.Metrics;
import org.slotmeter.protocol.model.UsageSummary;
import org.slotmeter.protocol.stream.StreamServer;

/** The collector's series. Their number does not grow with the pool. */
record PoolMetrics(Store store, PoolSource source, Intake intake, StreamServer stream) {
    void addTo(Metrics metrics) {
        Store.Appended received = intake.appended();
        metrics.gauge("collector_agents_connected", "Agents connected to this collector.")
                .add(stream.counts().agents());
        metrics.counter("collector_reports", "Reports that this collector has stored.")
                .add(received.reports());
        metrics.counter("collector_repeated_reports", "Reports that came again and were not stored again.")
                .add(received.repeats());
        Metrics.Family readable = metrics.gauge("collector_store_up", "1 while the store can be read.");
        try {
            addStore(metrics, store.status());
            addPool(metrics, source.summary());
            readable.add(1);
        } catch (SlotmeterException unreadable) {
            readable.add(0);
        }
    }

    private static void addStore(Metrics metrics, Store.Status status) {
        metrics.gauge("collector_store_used_bytes", "What counts against the store's cap.")
                .add(status.usedBytes());
        metrics.gauge("collector_store_cap_bytes", "The store's cap.").add(status.capBytes());
        metrics.gauge("collector_stored_jobs", "Job records in the store, running or ended.")
                .add(status.jobs());
        metrics.gauge("collector_fold_lag_seconds", "The age of the oldest report that queries do not show yet.")
                .add(status.foldLagMillis() / 1000.0);
    }

    private void addPool(Metrics metrics, UsageSummary summary) {
        MetricRoutes.addTotals(metrics, "pool", summary, store.alerts());
        metrics.gauge("pool_nodes", "Workers that have not been retired.")
                .add(summary.nodeCount() - summary.silentNodeCount(), "state", "online")
                .add(summary.silentNodeCount(), "state", "silent");
        Metrics.Family unused = metrics.gauge(
                "owner_memory_unused_bytes", "Memory requested beyond peaks, for the owners with the most.");
        summary.owners()
                .forEach(owner -> unused.add(owner.unusedBytes(), "owner", requireNonNullElse(owner.name(), "")));
    }
}
