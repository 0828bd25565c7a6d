package org.slotmeter.agent.kernel;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code memory.pressure}: {@code some avg10=0.00 avg60=0.00 avg300=0.00 total=0}, with totals in microseconds. See the
 * kernel's accounting/psi.rst.
 */
public record Pressure(long someMicros, long fullMicros) {
    private static final Pattern TOTALS = Pattern.compile("some .*total=(\\d{1,18})\\s+full .*total=(\\d{1,18})");

    /** Null where the kernel has no pressure accounting, or has it turned off. */
    public static @Nullable Pressure parse(@Nullable String text) {
        Matcher totals = TOTALS.matcher(text == null ? "" : text);
        return totals.find() ? new Pressure(Long.parseLong(totals.group(1)), Long.parseLong(totals.group(2))) : null;
    }
}
