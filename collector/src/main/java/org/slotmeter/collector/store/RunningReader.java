package org.slotmeter.collector.store;

import com.google.protobuf.InvalidProtocolBufferException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slotmeter.protocol.http.RunningQuery;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Usage;
import org.slotmeter.protocol.model.UsageSummary;

/** Searches and sums the running jobs. Their figures change with every report, so a scan is cheaper than indexes. */
record RunningReader(Sql sql, Dialect dialect) {
    /** In the order of {@link Usage#SUMS}, each sum and then how many jobs it leaves out. As floating point, since jobs choose their requests and a sum of integers could overflow. */
    private static final String SUMS = Stream.of("request", "used", "unused", "htcondor", "disk")
            .map(column ->
                    "sum(cast(case when %1$s > 0 then %1$s else 0 end as double precision)), count(case when %1$s < 0 then 1 end)"
                            .formatted(column))
            .collect(Collectors.joining(", "));

    RunningQuery.Page search(RunningQuery query) throws SQLException, InvalidProtocolBufferException {
        String where = " from running where 1 = 1"
                + " and search like ? escape '!'".repeat(query.words().size());
        List<Object> arguments = new ArrayList<>();
        query.words().forEach(word -> arguments.add("%" + word.replaceAll("[!%_]", "!$0") + "%"));
        String direction = query.ascending() ? " asc" : " desc";
        List<String> keys = sql.list(
                "select job_key" + where + " order by " + query.sort().label() + direction + ", job_key" + direction
                        + " limit ? offset ?",
                row -> row.getString(1),
                Stream.concat(arguments.stream(), Stream.of((long) query.limit(), (long) query.offset()))
                        .toArray());
        List<JobRecord> jobs = new ArrayList<>();
        for (String key : keys) {
            new JobReader(sql, dialect).job(key).ifPresent(jobs::add);
        }
        long total = query.offset() == 0 && keys.size() < query.limit()
                ? keys.size()
                : arguments.isEmpty()
                        ? Totals.read(sql).running
                        : sql.number("select count(*)" + where, arguments.toArray());
        return new RunningQuery.Page(jobs, total);
    }

    UsageSummary summary(long silentBefore) throws SQLException {
        List<Usage> nodes = sumsBy("node");
        List<String> silent = sql.list(
                "select name from nodes where last_contact < ? order by name", row -> row.getString(1), silentBefore);
        Map<String, Long> causes = new HashMap<>();
        for (Cause cause : Cause.values()) {
            causes.put(
                    cause.label(),
                    sql.number("select count(*) from job_causes where cause = ? and ended = 0", cause.label()));
        }
        return new UsageSummary(
                nodes.stream().reduce(Usage.NONE, Usage::plus),
                sumsBy("owner"),
                nodes,
                sql.number("select count(*) from nodes"),
                silent.size(),
                silent,
                causes);
    }

    private List<Usage> sumsBy(String column) throws SQLException {
        return sql.list("select " + column + ", count(*), " + SUMS + " from running group by " + column, row -> {
            long[] sums = new long[Usage.SUMS.size()];
            Map<String, Long> without = new TreeMap<>();
            for (int i = 0; i < sums.length; i++) {
                sums[i] = (long) row.getDouble(3 + 2 * i);
                if (row.getLong(4 + 2 * i) > 0) {
                    without.put(Usage.SUMS.get(i), row.getLong(4 + 2 * i));
                }
            }
            String name = row.getString(1).isEmpty() ? null : row.getString(1);
            return new Usage(name, row.getLong(2), sums[0], sums[1], sums[2], sums[3], sums[4], without);
        });
    }
}
