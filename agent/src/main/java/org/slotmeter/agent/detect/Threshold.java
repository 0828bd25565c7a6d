package org.slotmeter.agent.detect;

import org.slotmeter.protocol.Quantities;

/** The numbers that rules compare with, and their defaults. docs/alerts.md says what each means. */
enum Threshold {
    THRASHING_WINDOW("thrashing.window", Unit.TIME, "30s"),
    THRASHING_STALL("thrashing.stall", Unit.PERCENT, "10%"),
    THRASHING_FAULTS("thrashing.faults-per-second", Unit.NUMBER, "25"),
    NODE_AVAILABLE("node-memory-pressure.available", Unit.PERCENT, "5%"),
    NODE_STALL("node-memory-pressure.stall", Unit.PERCENT, "10%"),
    LEAK_WINDOW("memory-leak.window", Unit.TIME, "45s"),
    LEAK_START_UP("memory-leak.start-up", Unit.TIME, "30m"),
    LEAK_HORIZON("memory-leak.horizon", Unit.TIME, "6h"),
    NEAR_LIMIT("near-limit.used", Unit.PERCENT, "90%"),
    OVER_REQUEST("over-request.margin", Unit.PERCENT, "5%"),
    RATCHET_EXCESS("request-ratchet.excess", Unit.PERCENT, "50%"),
    SCRATCH_AVAILABLE("scratch-filling.available", Unit.PERCENT, "25%"),
    SCRATCH_HORIZON("scratch-filling.horizon", Unit.TIME, "1h"),
    WASTEFUL_AGE("wasteful.age", Unit.TIME, "1h"),
    WASTEFUL_USED("wasteful.used", Unit.PERCENT, "25%"),
    WASTEFUL_UNUSED("wasteful.unused", Unit.SIZE, "1G");

    enum Unit {
        TIME,
        PERCENT,
        NUMBER,
        SIZE;

        /** Seconds, a fraction, a count or bytes. */
        double parse(String text) {
            if (this == TIME && text.matches("0[smh]?")) {
                return 0;
            }
            if (this == TIME || this == SIZE) {
                return this == TIME
                        ? Quantities.parseDuration(text).toMillis() / 1000.0
                        : (double) Quantities.parseSize(text);
            }
            if (!text.matches(this == PERCENT ? "\\d{1,4}(\\.\\d+)? ?%" : "\\d{1,9}(\\.\\d+)?")) {
                throw new IllegalArgumentException(
                        "'" + text + "' is not " + (this == PERCENT ? "a percentage, such as 90%" : "a number"));
            }
            return Double.parseDouble(text.replace("%", "")) / (this == PERCENT ? 100 : 1);
        }
    }

    final String key;
    final Unit unit;
    final String byDefault;

    Threshold(String key, Unit unit, String byDefault) {
        this.key = key;
        this.unit = unit;
        this.byDefault = byDefault;
    }
}
