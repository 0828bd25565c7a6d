package org.slotmeter.collector.store;

import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.slotmeter.protocol.model.NodeRecord;
import org.slotmeter.protocol.wire.HostCodec;
import org.slotmeter.protocol.wire.Wire;

/** Lists workers by name. */
final class NodeReader {
    private NodeReader() {}

    static List<NodeRecord> after(Sql sql, String name, int limit, long silentBefore) throws SQLException {
        return sql.list(
                """
                select name, last_contact, version, protocol, address, (select count(*) from running where node = name),
                    backlog_reports, backlog_bytes, received, dropped, missing, host
                from nodes where name > ? order by name limit ?""",
                row -> new NodeRecord(
                        row.getString(1),
                        row.getLong(2) < silentBefore ? NodeRecord.State.SILENT : NodeRecord.State.ONLINE,
                        Instant.ofEpochMilli(row.getLong(2)),
                        row.getString(3),
                        row.getInt(4),
                        row.getString(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getLong(10),
                        row.getLong(11),
                        HostCodec.decode(Wire.Host.parseFrom(row.getBytes(12)))),
                name,
                (long) limit);
    }
}
