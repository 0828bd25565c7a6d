package org.slotmeter.agent.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The whole machine's totals, from the first line of {@code /proc/stat} ({@code cpu 4705 150 1120 16250 520 30 45 0}, in
 * ticks) and from {@code pgpgin} and {@code pgpgout} in {@code /proc/vmstat} (in KiB).
 *
 * @param busyTicks with those that a hypervisor took
 * @param diskBytes what has passed to and from its block devices
 */
public record NodeLoad(long busyTicks, long idleTicks, long diskBytes) {
    static final int COLUMNS = 8;

    private static final Pattern PAGED = Pattern.compile("pgpgin (\\d{1,15})\\npgpgout (\\d{1,15})");

    static @Nullable NodeLoad of(long @Nullable [] ticks, @Nullable String vmstat) {
        Matcher paged = PAGED.matcher(requireNonNullElse(vmstat, ""));
        if (ticks == null || !paged.find()) {
            return null;
        }
        long idle = ticks[3] + ticks[4];
        return new NodeLoad(
                LongStream.of(ticks).sum() - idle,
                idle,
                (Long.parseLong(paged.group(1)) + Long.parseLong(paged.group(2))) * 1024);
    }
}
