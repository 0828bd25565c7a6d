package org.slotmeter.agent.detect;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.Spelling;

/** Which rules are on, and their thresholds. */
public final class AlertSettings {
    public static final AlertSettings DEFAULT = parse(Map.of());

    private final Set<Kind> off = EnumSet.noneOf(Kind.class);
    private final Map<String, Double> values = new HashMap<>();

    private AlertSettings() {}

    /**
     * Reads settings such as {@code wasteful=off}, {@code near-limit.used=95%} and {@code orphan.for=5m}.
     *
     * @throws IllegalArgumentException naming every mistake
     */
    public static AlertSettings parse(Map<String, String> given) {
        AlertSettings settings = new AlertSettings();
        Map<String, Consumer<String>> keys = new TreeMap<>();
        for (Kind kind : Kind.values()) {
            keys.put(kind.label(), text -> settings.turn(kind, text));
            settings.offer(keys, kind.label() + ".for", Threshold.Unit.TIME, kind.sustain.toSeconds() + "s");
            settings.offer(keys, kind.label() + ".clear", Threshold.Unit.TIME, kind.clear.toSeconds() + "s");
        }
        Arrays.stream(Threshold.values())
                .forEach(threshold -> settings.offer(keys, threshold.key, threshold.unit, threshold.byDefault));
        List<String> mistakes = new ArrayList<>();
        given.forEach((key, text) -> {
            Consumer<String> setter = keys.get(key.toLowerCase(Locale.ROOT));
            try {
                if (setter == null) {
                    throw new IllegalArgumentException(
                            "there is no such setting; did you mean " + Spelling.nearest(key, keys.keySet()) + "?");
                }
                setter.accept(text.strip());
            } catch (IllegalArgumentException mistake) {
                mistakes.add(key + ": " + mistake.getMessage());
            }
        });
        if (!mistakes.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", mistakes));
        }
        return settings;
    }

    private void offer(Map<String, Consumer<String>> keys, String key, Threshold.Unit unit, String byDefault) {
        values.put(key, unit.parse(byDefault));
        keys.put(key, text -> values.put(key, unit.parse(text)));
    }

    private void turn(Kind kind, String text) {
        if (text.equalsIgnoreCase("off")) {
            off.add(kind);
        } else if (text.equalsIgnoreCase("on")) {
            off.remove(kind);
        } else {
            throw new IllegalArgumentException("'" + text + "' is neither on nor off");
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AlertSettings that && off.equals(that.off) && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(off, values);
    }

    boolean isOn(Kind kind) {
        return !off.contains(kind);
    }

    double get(Threshold threshold) {
        return requireNonNull(values.get(threshold.key));
    }

    Duration sustain(Kind kind) {
        return seconds(kind.label() + ".for");
    }

    Duration clear(Kind kind) {
        return seconds(kind.label() + ".clear");
    }

    private Duration seconds(String key) {
        return Duration.ofMillis(Math.round(requireNonNull(values.get(key)) * 1000));
    }
}
