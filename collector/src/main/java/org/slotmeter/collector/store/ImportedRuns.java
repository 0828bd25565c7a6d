package org.slotmeter.collector.store;

import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Text;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

/** Adds runs from HTCondor's history. Each is counted once, and never beside a measurement of the same run. */
public final class ImportedRuns {
    /** How far a worker's clock may be behind the access point's. */
    private static final long SKEW_MILLIS = TimeUnit.MINUTES.toMillis(5);

    /** How far a worker's clock may be ahead of it. */
    private static final long MOST_AHEAD_MILLIS = TimeUnit.HOURS.toMillis(2);

    public enum Fate {
        ADDED,
        IMPORTED_BEFORE,
        MEASURED,
        /** It ended in a time whose measured records have been deleted, so it may be in the totals already. */
        PERHAPS_MEASURED
    }

    private final Store store;
    private final InstantSource clock;

    ImportedRuns(Store store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    /** In one transaction. Each run's key must be a hexadecimal hash of what tells it from all others. */
    public List<Fate> add(List<JobRecord> runs) {
        return store.keepHouse(sql -> {
            Totals change = new Totals();
            DailyTotals daily = new DailyTotals();
            long lastId = sql.number("select max(id) from jobs");
            long forgottenFrom = sql.number("select forgotten_from from totals");
            long forgottenUntil = sql.number("select forgotten_until from totals");
            Set<Long> known = importedAmong(sql, runs);
            Map<String, List<JobRow>> namesakes = withIdsOf(sql, runs);
            List<Fate> fates = new ArrayList<>();
            for (JobRecord run : runs) {
                Wire.Job record = JobCodec.encode(run);
                long endedAt = record.getEnding().getAt();
                Fate fate = !known.add(hashOf(run))
                        ? Fate.IMPORTED_BEFORE
                        : namesakes.getOrDefault(run.identity().id(), List.of()).stream()
                                        .anyMatch(row -> measures(row, record))
                                ? Fate.MEASURED
                                : endedAt >= forgottenFrom - SKEW_MILLIS && endedAt <= forgottenUntil + SKEW_MILLIS
                                        ? Fate.PERHAPS_MEASURED
                                        : Fate.ADDED;
                if (fate == Fate.ADDED) {
                    sql.defer("insert into imported values (?)", hashOf(run));
                    new JobRow(++lastId, run.node(), record, clock.millis()).insert(sql, change);
                    daily.addImported(run, 1);
                }
                fates.add(fate);
            }
            daily.save(sql);
            change.add(sql);
            return fates;
        });
    }

    /** An agent's report can arrive after its run has been imported. */
    static void giveWayTo(JobRow measured, Sql sql, Totals change, DailyTotals daily) throws SQLException {
        if (measured.record().getIdentity().hasGlobalId()) {
            // A job may have restarted thousands of times, so its older runs are not read.
            for (JobRow row : sql.list(
                    JobRow.SELECT + " where exists (select 1 from imported) and job_id = ? and ended_at >= ?",
                    JobRow::read,
                    Text.printable(measured.record().getIdentity().getId()),
                    measured.record().getIdentity().getStartedAt() - MOST_AHEAD_MILLIS)) {
                // Not deferred, since another run of the job may end in this transaction too.
                if (row.isImported() && measures(measured, row.record())) {
                    daily.addImported(row.decoded(), -1);
                    row.delete(sql, change);
                    sql.flush();
                }
            }
        }
    }

    /** The history tells of a job's last run, so any run of that job which had not ended before is the same. */
    private static boolean measures(JobRow row, Wire.Job imported) {
        Wire.Job other = row.record();
        return !row.isImported()
                && other.getIdentity()
                        .getGlobalId()
                        .equals(imported.getIdentity().getGlobalId())
                && (!other.hasEnding()
                        || other.getEnding().getAt() >= imported.getIdentity().getStartedAt() - SKEW_MILLIS);
    }

    private static Set<Long> importedAmong(Sql sql, List<JobRecord> runs) throws SQLException {
        return new HashSet<>(sql.listAmong(
                "select run from imported where run",
                row -> row.getLong(1),
                runs.stream().map(ImportedRuns::hashOf).toList()));
    }

    private static Map<String, List<JobRow>> withIdsOf(Sql sql, List<JobRecord> runs) throws SQLException {
        return sql
                .listAmong(
                        JobRow.SELECT + " where job_id",
                        JobRow::read,
                        runs.stream().map(run -> run.identity().id()).distinct().toList())
                .stream()
                .collect(Collectors.groupingBy(row -> row.record().getIdentity().getId()));
    }

    private static long hashOf(JobRecord run) {
        return HexFormat.fromHexDigitsToLong(run.key(), 0, 16);
    }
}
