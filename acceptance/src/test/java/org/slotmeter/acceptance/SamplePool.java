package org.slotmeter.acceptance;

import static org.awaitility.Awaitility.await;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.slotmeter.collector.store.Retention;
import org.slotmeter.collector.store.Store;
import org.slotmeter.fixtures.Deliveries;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Breakdown;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Resizing;
import org.slotmeter.protocol.stream.ReportEncoder;
import org.slotmeter.protocol.wire.AlertCodec;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

/** A collector's store with a few jobs in it, one of which has names that are markup. */
final class SamplePool {
    static final String MARKUP = "<img src=x onerror=\"document.title='owned'\">";
    static final int PLAIN_JOBS = 60;

    private SamplePool() {}

    /** Makes the store that {@link Daemon#collector} opens in this directory. */
    static void fill(Path directory) {
        List<JobRecord> reports =
                new ArrayList<>(List.of(Jobs.running("k1", 1), Jobs.running("k1", 2), Jobs.full(), Jobs.sparse()));
        IntStream.range(0, PLAIN_JOBS)
                .forEach(i -> reports.add(job(
                        "plain" + i,
                        Jobs.identity("50." + i, i % 3 == 0 ? "grace" : "alan", Jobs.START.plusSeconds(i)),
                        1,
                        (100 + i) * MIB)));
        Identity hostile = new Identity(
                "66.6",
                null,
                null,
                true,
                "slot1",
                MARKUP,
                MARKUP,
                MARKUP,
                MARKUP,
                null,
                1,
                Jobs.START.plusSeconds(100));
        IntStream.rangeClosed(1, 30)
                .forEach(report -> reports.add(job("hostile", hostile, report, report * 60L * MIB)));
        Alert alert = new Alert(
                "a1",
                "near-limit",
                Alert.Severity.WARNING,
                "node7",
                "hostile",
                "66.6",
                MARKUP,
                "slot1",
                "",
                "It uses " + MARKUP + ".",
                "Request more.",
                Map.of("used_bytes", "1"),
                Jobs.START,
                null);
        store(directory, reports, List.of(AlertCodec.encode(alert)));
    }

    /** Two jobs that asked for 8 GiB have just run for an hour in 2 GiB each, and the second was killed at the end. */
    static void fillWithSizedJobs(Path directory) {
        Instant start = Instant.now().minusSeconds(3600);
        Resizing sizing = new Resizing("slotmeter set " + MARKUP, 8192 * MIB, 6144 * MIB);
        Identity sized = new Identity("7.0", null, null, true, null, "ada", null, null, null, null, 1, start, sizing);
        store(
                directory,
                List.of(
                        Jobs.ended(job("fitted", sized, 360, 900 * MIB), Ending.Kind.EXIT),
                        Jobs.ended(job("killed", sized, 360, 2048 * MIB), Ending.Kind.OUT_OF_MEMORY)),
                List.of());
    }

    private static void store(Path directory, List<JobRecord> reports, List<Wire.Alert> alerts) {
        ReportEncoder encoder = new ReportEncoder("node7", 1);
        List<Wire.Batch> batches = new ArrayList<>();
        reports.forEach(report -> batches.addAll(encoder.encode(List.of(JobCodec.encode(report)))));
        batches.addAll(encoder.encodeAlerts(alerts));
        try (Store store =
                Store.open(directory.resolve("pool.db").toString(), Retention.DEFAULT, InstantSource.system())) {
            store.append(batches.stream().map(Deliveries::of).toList());
            await().until(() -> !store.fold());
        }
    }

    private static JobRecord job(String key, Identity identity, long report, long used) {
        return new JobRecord(
                key,
                "node7",
                identity,
                Jobs.sample(identity.startedAt(), report * 10_000, used),
                List.of(Jobs.correction(Cause.PAGE_CACHE)),
                Breakdown.EMPTY,
                null,
                report);
    }
}
