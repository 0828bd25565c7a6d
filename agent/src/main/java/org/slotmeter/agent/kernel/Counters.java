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
        for (int start = 0, end; start < text.length(); start = end + 1) {
            end = text.indexOf('\n', start);
            end = end < 0 ? text.length() : end;
            addLine(text, start, end, values);
        }
        return new Counters(values);
    }

    static void addLine(String text, int from, int to, Map<String, Long> values) {
        int keyEnd = skip(text, from, to, false);
        int start = skip(text, keyEnd, to, true);
        int end = skip(text, start, to, false);
        Long value = keyEnd == from ? null : parse(text, start, end);
        long unit = end < to && text.startsWith("kB", skip(text, end, to, true)) ? KIB : 1;
        if (value != null && value < LARGEST / unit) {
            values.put(text.substring(from, text.charAt(keyEnd - 1) == ':' ? keyEnd - 1 : keyEnd), value * unit);
        }
    }

    private static int skip(String text, int from, int to, boolean space) {
        int at = from;
        while (at < to && (text.charAt(at) <= ' ') == space) {
            at++;
        }
        return at;
    }

    /** A number that could be a size or a count; otherwise null. */
    public static @Nullable Long parse(@Nullable String text) {
        String digits = text == null ? "" : text.strip();
        return parse(digits, 0, digits.length());
    }

    private static @Nullable Long parse(String text, int from, int to) {
        if (from == to || to - from > 18) {
            return null;
        }
        long value = 0;
        for (int i = from; i < to; i++) {
            int digit = text.charAt(i) - '0';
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
