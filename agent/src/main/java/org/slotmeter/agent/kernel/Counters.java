package org.slotmeter.agent.kernel;

import static org.slotmeter.protocol.model.Sizes.KIB;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lines of a key and a number, such as {@code anon 663552} or {@code VmRSS: 16980 kB}. Keys match whole, and
 * {@code kB} means 1024 bytes.
 */
public record Counters(Map<String, Long> values) {
    public static final Counters NONE = new Counters(Map.of());

    /** From here up, a number is the kernel's way of saying "unlimited", or a counter that ran below zero. */
    public static final long BEYOND_ANY_SIZE = 1L << 62;

    /** Small enough that a handful of counters can be added without overflow. */
    private static final long LARGEST = 1L << 58;

    /** Lines with no plausible number are left out. */
    public static Counters of(@Nullable String text) {
        if (text == null) {
            return NONE;
        }
        Map<String, Long> values = new HashMap<>();
        text.lines().forEach(line -> addLine(line, values));
        return new Counters(values);
    }

    static void addLine(String line, Map<String, Long> values) {
        int keyEnd = skip(line, 0, false);
        int start = skip(line, keyEnd, true);
        Long value = keyEnd == 0 ? null : parse(line.substring(start, skip(line, start, false)));
        long unit = line.stripTrailing().endsWith(" kB") ? KIB : 1;
        if (value != null && value < LARGEST / unit) {
            values.put(line.substring(0, line.charAt(keyEnd - 1) == ':' ? keyEnd - 1 : keyEnd), value * unit);
        }
    }

    private static int skip(String line, int from, boolean space) {
        int at = from;
        while (at < line.length() && (line.charAt(at) <= ' ') == space) {
            at++;
        }
        return at;
    }

    /** A number that could be a size or a count; otherwise null. */
    public static @Nullable Long parse(@Nullable String text) {
        String digits = text == null ? "" : text.strip();
        if (digits.isEmpty() || digits.length() > 18) {
            return null;
        }
        long value = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = digits.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return null;
            }
            value = value * 10 + digit;
        }
        return value < LARGEST ? value : null;
    }

    public @Nullable Long get(String key) {
        return values.get(key);
    }

    public long orZero(String key) {
        return values.getOrDefault(key, 0L);
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }
}
