package org.slotmeter.collector.store;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.slotmeter.protocol.ThrottledLog;
import org.slotmeter.protocol.model.Sizes;

/** Deletes what retention and the byte cap no longer allow, a little at a time. Daily totals are never deleted. */
final class Pruner {
    private static final int ROWS_PER_STEP = 200;
    private static final long STREAM_CHECK_MILLIS = TimeUnit.HOURS.toMillis(1);

    private final Dialect dialect;
    private final Retention retention;
    private final ThrottledLog capped = new ThrottledLog(Pruner.class);
    private long streamsCheckedAt;

    Pruner(Dialect dialect, Retention retention) {
        this.dialect = dialect;
        this.retention = retention;
    }

    /** True if there may be more to delete. */
    boolean step(Sql sql, long now) throws SQLException {
        Totals change = new Totals();
        int deleted = Math.max(
                deleteSeries(sql, now - retention.series().toMillis(), Long.MAX_VALUE, change),
                deleteRecords(sql, now - retention.records().toMillis(), Long.MAX_VALUE, change));
        pruneStreams(sql, now);
        if (deleted == 0) {
            deleted = deleteOverCap(sql, change) ? ROWS_PER_STEP : 0;
        }
        change.add(sql);
        return deleted == ROWS_PER_STEP || dialect.shrink(sql, retention.capBytes());
    }

    private boolean deleteOverCap(Sql sql, Totals change) throws SQLException {
        long excess = dialect.usedBytes(sql) - retention.capBytes();
        if (excess <= 0) {
            return false;
        }
        if (deleteSeries(sql, Long.MAX_VALUE, excess, change) > 0) {
            return true;
        }
        boolean deleted = deleteRecords(sql, Long.MAX_VALUE, excess, change) > 0;
        capped.warn("The store is at its cap of " + Sizes.format(retention.capBytes())
                + (deleted
                        ? ": the oldest records are deleted before their time"
                        : ", and holds no ended job to delete"));
        return deleted;
    }

    private static int deleteSeries(Sql sql, long closedBefore, long enoughBytes, Totals change) throws SQLException {
        long before = change.jobBytes;
        int deleted = 0;
        for (long[] series : sql.list(
                "select job, length(points) from series where closed_at < ? order by closed_at limit " + ROWS_PER_STEP,
                row -> new long[] {row.getLong(1), row.getLong(2)},
                closedBefore)) {
            if (before - change.jobBytes < enoughBytes) {
                sql.defer("delete from series where job = ?", series[0]);
                change.jobBytes -= series[1] + Totals.SERIES_ROW_BYTES;
                deleted++;
            }
        }
        sql.flush();
        return deleted;
    }

    private static int deleteRecords(Sql sql, long closedBefore, long enoughBytes, Totals change) throws SQLException {
        long before = change.jobBytes;
        int deleted = 0;
        for (JobRow job : sql.list(
                JobRow.SELECT + " where closed_at < ? order by closed_at limit " + ROWS_PER_STEP,
                JobRow::read,
                closedBefore)) {
            if (before - change.jobBytes < enoughBytes) {
                Series.delete(sql, job.id(), change);
                job.delete(sql, change);
                deleted++;
            }
        }
        sql.flush();
        return deleted;
    }

    /** A stream is remembered for far longer than any spool would hold a repeat of it. */
    private void pruneStreams(Sql sql, long now) throws SQLException {
        if (Math.abs(now - streamsCheckedAt) >= STREAM_CHECK_MILLIS) {
            streamsCheckedAt = now;
            sql.update(
                    "delete from streams where seen_at < ?",
                    now
                            - Math.max(
                                    retention.records().toMillis(),
                                    Retention.DEFAULT.records().toMillis()));
        }
    }
}
