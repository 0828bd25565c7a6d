package org.slotmeter.collector.store;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.slotmeter.protocol.http.RunningQuery;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Usage;
import org.slotmeter.protocol.wire.JobCodec;

/** Writes the running table. Beside each job's progress it keeps what the pool's summary and search need. */
record RunningRows(Sql sql) {
    void insert(JobRow job, long heardAt, Sample sample, byte[] progress) throws SQLException {
        Identity identity = JobCodec.decodeIdentity(job.record().getIdentity());
        sql.defer(
                "insert into running (heard_at, used, peak, request, unused, htcondor, disk, progress, node, job_key, job, started, owner, search) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                figuresThen(
                        heardAt,
                        sample,
                        progress,
                        job.node(),
                        job.record().getKey(),
                        job.id(),
                        identity.startedAt().toEpochMilli(),
                        requireNonNullElse(identity.owner(), ""),
                        RunningQuery.searchText(job.node(), identity)));
    }

    void update(String node, String key, long heardAt, Sample sample, byte[] progress) throws SQLException {
        sql.defer(
                "update running set heard_at = ?, used = ?, peak = ?, request = ?, unused = ?, htcondor = ?, disk = ?, progress = ? where node = ? and job_key = ?",
                figuresThen(heardAt, sample, progress, node, key));
    }

    private static Object[] figuresThen(long heardAt, Sample sample, Object... rest) {
        Usage usage = Usage.of(null, sample);
        List<Object> values = new ArrayList<>(List.of(
                heardAt,
                usage.usedBytes(),
                Sizes.orZero(sample.memory().peakBytes()),
                usage.requestBytes(),
                usage.unusedBytes(),
                usage.htcondorBytes(),
                usage.diskUsedBytes()));
        Collections.addAll(values, rest);
        return values.toArray();
    }

    void rename(String node, String key, Identity identity) throws SQLException {
        sql.defer(
                "update running set started = ?, owner = ?, search = ? where node = ? and job_key = ?",
                identity.startedAt().toEpochMilli(),
                requireNonNullElse(identity.owner(), ""),
                RunningQuery.searchText(node, identity),
                node,
                key);
    }

    void delete(String node, String key) throws SQLException {
        sql.defer("delete from running where node = ? and job_key = ?", node, key);
    }
}
