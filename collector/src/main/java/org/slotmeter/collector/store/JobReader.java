package org.slotmeter.collector.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.http.Cursor;
import org.slotmeter.protocol.http.JobPage;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.JobState;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.wire.JobCodec;
import org.slotmeter.protocol.wire.Wire;

/** Answers questions about jobs. Each list is read from an index in the order shown, so a page costs only its rows. */
record JobReader(Sql sql, Dialect dialect) {
    /** Subqueries here and below leave a planner no join to get wrong, whatever its statistics say. */
    private static final String COLUMNS =
            "select j.id, j.started_at, j.node, j.record, case when j.ended = 0 then (select r.progress from running r where r.node = j.node and r.job_key = j.job_key) end from ";

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Found(long id, long startedAt, String node, byte[] record, byte @Nullable [] progress) {
        static Found read(ResultSet row) throws SQLException {
            return new Found(row.getLong(1), row.getLong(2), row.getString(3), row.getBytes(4), row.getBytes(5));
        }

        JobRecord toRecord() throws InvalidProtocolBufferException {
            Wire.Job.Builder job = Wire.Job.parseFrom(record).toBuilder();
            if (progress != null) {
                Stored.Progress latest = Stored.Progress.parseFrom(progress);
                job.setSample(latest.getSample()).setNumber(latest.getSamples());
            }
            return JobCodec.decode(node, job.build());
        }
    }

    Optional<JobRecord> job(String key) throws SQLException, InvalidProtocolBufferException {
        Optional<Found> found = find(key);
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get().toRecord());
    }

    Optional<List<Sample>> samples(String key) throws SQLException, InvalidProtocolBufferException {
        Optional<Found> found = find(key);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        byte[] progress = found.get().progress();
        ByteString tail = progress == null
                ? ByteString.EMPTY
                : Stored.Progress.parseFrom(progress).getSeries().getTail();
        return Optional.of(Series.read(sql, found.get().id(), tail));
    }

    JobPage page(JobQuery query) throws SQLException, InvalidProtocolBufferException {
        List<Found> found = new ArrayList<>();
        for (JobState state : JobState.values()) {
            if (query.state().includes(state)) {
                found.addAll(matches(query, state));
            }
        }
        found.sort(Comparator.comparingLong(Found::startedAt)
                .thenComparingLong(Found::id)
                .reversed());
        List<JobRecord> jobs = new ArrayList<>();
        for (Found job : found.subList(0, Math.min(found.size(), query.limit()))) {
            jobs.add(job.toRecord());
        }
        if (found.size() <= query.limit()) {
            return new JobPage(jobs, null);
        }
        Found last = found.get(query.limit() - 1);
        return new JobPage(jobs, new Cursor(last.startedAt(), Long.toString(last.id())).toString());
    }

    private Optional<Found> find(String key) throws SQLException {
        return sql.first(COLUMNS + "jobs j where j.job_key = ?", Found::read, key);
    }

    private List<Found> matches(JobQuery query, JobState state) throws SQLException {
        Map<String, String> filters = equalities(query);
        Cause cause = query.cause();
        boolean byCause = filters.isEmpty() && cause != null;
        String index = "jobs_by_" + filters.keySet().stream().findFirst().orElse("start");
        String start = byCause ? "c.started_at" : "j.started_at";
        String id = byCause ? "c.job" : "j.id";

        Conditions where = new Conditions();
        where.add(byCause ? "j.id = c.job and c.ended = ?" : "j.ended = ?", state == JobState.ENDED ? 1L : 0L);
        filters.forEach((column, value) -> where.add("j." + column + " = ?", value));
        if (cause != null) {
            where.add(
                    byCause
                            ? "c.cause = ?"
                            : "(select 1 from job_causes c where c.cause = ? and c.ended = j.ended and c.started_at = j.started_at and c.job = j.id) = 1",
                    cause.label());
        }
        Optional.ofNullable(query.from()).ifPresent(from -> where.add(start + " >= ?", from.toEpochMilli()));
        // One upper bound, since an index scan can start from only one.
        Stream.of(
                        query.cursor(),
                        query.to() == null ? null : new Cursor(query.to().toEpochMilli(), "0"))
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .ifPresent(bound ->
                        where.add("(" + start + ", " + id + ") < (?, ?)", bound.startedAtMillis(), idIn(bound)));
        String tables = byCause ? "job_causes c cross join jobs j" : "jobs j" + dialect.using(index);
        where.arguments.add(query.limit() + 1L);
        return sql.list(
                COLUMNS + tables + " where " + where.text + " order by " + start + " desc, " + id + " desc limit ?",
                Found::read,
                where.arguments.toArray());
    }

    /** By column, the most selective first. */
    private static Map<String, String> equalities(JobQuery query) {
        Map<String, String> filters = new LinkedHashMap<>();
        Optional<String> id = Optional.ofNullable(query.id());
        Optional.ofNullable(query.cluster())
                .or(() -> id.map(Identity::clusterOf))
                .ifPresent(value -> filters.put("cluster_id", value));
        id.ifPresent(value -> filters.put("job_id", value));
        Optional.ofNullable(query.node()).ifPresent(value -> filters.put("node", value));
        Optional.ofNullable(query.batchName()).ifPresent(value -> filters.put("batch_name", value));
        Optional.ofNullable(query.owner()).ifPresent(value -> filters.put("owner", value));
        return filters;
    }

    private static long idIn(Cursor cursor) {
        if (!cursor.tieBreaker().matches("\\d{1,18}")) {
            throw new IllegalArgumentException("cursor: '" + cursor + "' is not one of this collector's");
        }
        return Long.parseLong(cursor.tieBreaker());
    }

    private static final class Conditions {
        final StringJoiner text = new StringJoiner(" and ");
        final List<Object> arguments = new ArrayList<>();

        void add(String condition, Object... values) {
            text.add(condition);
            arguments.addAll(List.of(values));
        }
    }
}
