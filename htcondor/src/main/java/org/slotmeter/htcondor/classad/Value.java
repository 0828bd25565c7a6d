package org.slotmeter.htcondor.classad;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of evaluating an expression. */
public sealed interface Value {
    enum Special implements Value {
        UNDEFINED,
        ERROR
    }

    record Bool(boolean value) implements Value {}

    record Int(long value) implements Value {}

    record Real(double value) implements Value {}

    record Str(String value) implements Value {}

    /** Both are seconds: since 1970, and east of Greenwich. */
    record AbsTime(long seconds, int offset) implements Value {}

    record RelTime(double seconds) implements Value {}

    record Items(List<Value> values) implements Value {}

    /** An ad, with the ad around it, where names that it lacks are looked up. */
    record Ad(ClassAd ad, @Nullable Ad parent) implements Value {}

    /** This value as a number, in which a boolean is 0 or 1; null for any other type. */
    default @Nullable Double asNumber() {
        if (this instanceof Int whole) {
            return (double) whole.value();
        }
        if (this instanceof Bool bool) {
            return bool.value() ? 1.0 : 0.0;
        }
        return this instanceof Real real ? real.value() : null;
    }

    /** A boolean, {@code undefined} or {@code error}. Numbers act as booleans. */
    default Value truth() {
        Double number = asNumber();
        if (number != null) {
            return new Bool(number != 0);
        }
        return this == Special.UNDEFINED ? this : Special.ERROR;
    }

    default boolean isTrue() {
        return truth() instanceof Bool bool && bool.value();
    }
}
