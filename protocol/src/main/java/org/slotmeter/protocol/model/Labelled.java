package org.slotmeter.protocol.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** An enum that users see under a stable label: {@code SHARED_PAGES} is {@code shared-pages}. */
public interface Labelled {
    String name();

    default String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <E extends Enum<E> & Labelled> Optional<E> parse(Class<E> type, String label) {
        return Arrays.stream(type.getEnumConstants())
                .filter(value -> value.label().equalsIgnoreCase(label))
                .findFirst();
    }
}
