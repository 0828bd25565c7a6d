package org.slotmeter.agent.kernel;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** {@code struct statfs}. A size that overflows, such as the 8 EiB of some network file systems, is unknown. */
public record FileSystemStat(
        String id,
        boolean inMemory,
        @Nullable Long totalBytes,
        @Nullable Long availableBytes,
        @Nullable Long usedBytes) {
    private static final long TMPFS_MAGIC = 0x01021994;

    static FileSystemStat of(ByteBuffer stat) {
        long blockSize = stat.getLong(8);
        return new FileSystemStat(
                Long.toHexString(stat.getLong(56)),
                stat.getLong(0) == TMPFS_MAGIC,
                bytes(stat.getLong(16), blockSize),
                bytes(stat.getLong(32), blockSize),
                bytes(stat.getLong(16) - stat.getLong(24), blockSize));
    }

    static @Nullable Long bytes(long blocks, long blockSize) {
        return blocks < 0 || blockSize <= 0 || blocks >= Counters.BEYOND_ANY_SIZE / blockSize
                ? null
                : blocks * blockSize;
    }
}
