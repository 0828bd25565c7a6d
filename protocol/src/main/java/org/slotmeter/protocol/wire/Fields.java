package org.slotmeter.protocol.wire;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Text;

/** How single values cross the wire. A peer's text and numbers are brought into range here. */
final class Fields {
    /** The most entries that any list in a record keeps. */
    static final int MAX_ENTRIES = 64;

    private static final long END_OF_YEAR_9999 = 253_402_300_799_999L;

    private Fields() {}

    static void set(@Nullable Long size, LongConsumer field) {
        if (size != null && size >= 0) {
            field.accept(size);
        }
    }

    static void set(@Nullable Integer number, IntConsumer field) {
        if (number != null) {
            field.accept(number);
        }
    }

    static void set(@Nullable String text, Consumer<String> field) {
        if (text != null) {
            field.accept(Text.printable(text));
        }
    }

    static @Nullable Long size(boolean present, long value) {
        return present && value >= 0 ? Long.valueOf(value) : null;
    }

    static @Nullable Integer number(boolean present, int value) {
        return present ? Integer.valueOf(value) : null;
    }

    static @Nullable String text(boolean present, String value) {
        return present ? Text.printable(value) : null;
    }

    static Instant time(long epochMillis) {
        return Instant.ofEpochMilli(Math.max(0, Math.min(epochMillis, END_OF_YEAR_9999)));
    }

    static <A, B> List<B> list(List<A> entries, Function<A, B> convert) {
        List<B> converted = new ArrayList<>();
        for (A entry : entries.subList(0, Math.min(entries.size(), MAX_ENTRIES))) {
            converted.add(convert.apply(entry));
        }
        return converted;
    }

    static Map<String, String> map(Map<String, String> entries) {
        Map<String, String> clean = new TreeMap<>();
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            if (clean.size() < MAX_ENTRIES) {
                clean.put(Text.printable(entry.getKey()), Text.printable(entry.getValue()));
            }
        }
        return clean;
    }

    static void set(@Nullable Double amount, DoubleConsumer field) {
        if (amount != null) {
            field.accept(amount);
        }
    }

    /** JSON has no way to write an infinity. */
    static @Nullable Double amount(boolean present, double value) {
        return present && value >= 0 && Double.isFinite(value) ? Double.valueOf(value) : null;
    }
}
