package org.slotmeter.htcondor.history;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Records kept in one chain for each job id, in the order in which they came. Jobs are interleaved in a log and recur
 * in other files, so none is complete before the end; this way each costs the heap only a slot in a table.
 */
final class Chains implements Closeable {
    static final int MAX_CHAINS = 5_000_000;

    private static final int NONE = 0;

    // A chain's header, in bytes from its start. A record is its successor's position and then its content.
    private static final int ID = 0;
    private static final int NEXT_CHAIN = 8;
    private static final int LAST_LINK = 12;
    private static final int FIRST_RECORD = 16;
    private static final int HEADER_BYTES = 20;

    private final Spool spool = new Spool();
    private final int firstChainLink = spool.allocate(Integer.BYTES);
    private int lastChainLink = firstChainLink;
    private int[] headers = new int[1 << 10];
    private int count;

    void append(long id, ByteBuffer content) {
        int header = header(id);
        int record = spool.allocate(Integer.BYTES + content.remaining());
        spool.at(record + Integer.BYTES).put(content);
        spool.at(read(header + LAST_LINK)).putInt(record);
        spool.at(header + LAST_LINK).putInt(record);
    }

    /** Every id, in the order of first appearance. */
    void forEachId(LongConsumer action) {
        for (int header = read(firstChainLink); header != NONE; header = read(header + NEXT_CHAIN)) {
            action.accept(spool.at(header + ID).getLong());
        }
    }

    void forEachRecord(long id, Consumer<ByteBuffer> action) {
        int header = headers[slot(id)];
        for (int record = header == NONE ? NONE : read(header + FIRST_RECORD); record != NONE; record = read(record)) {
            action.accept(spool.at(record + Integer.BYTES));
        }
    }

    private int header(long id) {
        int slot = slot(id);
        if (headers[slot] != NONE) {
            return headers[slot];
        }
        if (count == MAX_CHAINS) {
            throw new TooMuchInput("the files hold over " + MAX_CHAINS + " jobs");
        }
        int header = spool.allocate(HEADER_BYTES);
        spool.at(header + ID).putLong(id).putInt(NONE).putInt(header + FIRST_RECORD);
        spool.at(lastChainLink).putInt(header);
        lastChainLink = header + NEXT_CHAIN;
        headers[slot] = header;
        if (++count > headers.length / 3 * 2) {
            headers = new int[headers.length * 2];
            for (int each = read(firstChainLink); each != NONE; each = read(each + NEXT_CHAIN)) {
                headers[slot(spool.at(each + ID).getLong())] = each;
            }
        }
        return header;
    }

    private int slot(long id) {
        int mask = headers.length - 1;
        long mixed = (id ^ (id >>> 32) * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
        int slot = (int) (mixed >>> 40) & mask;
        while (headers[slot] != NONE && spool.at(headers[slot] + ID).getLong() != id) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int read(int position) {
        return spool.at(position).getInt();
    }

    @Override
    public void close() throws IOException {
        spool.close();
    }
}
