package org.slotmeter.htcondor.classad;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.htcondor.classad.Value.Special.ERROR;
import static org.slotmeter.htcondor.classad.Value.Special.UNDEFINED;

import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions on numbers, and on lists of them. */
final class NumberFunctions {
    /** What C's {@code strtod} takes from the start of a string. */
    private static final Pattern LEADING_NUMBER = Pattern.compile(
            "\\s*+([+-]?)(?:((?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?\\d++)?)|(inf)|nan)", Pattern.CASE_INSENSITIVE);

    private NumberFunctions() {}

    static Value real(Value value) {
        if (value instanceof Value.Str text) {
            Matcher number = LEADING_NUMBER.matcher(text.value());
            if (!number.lookingAt()) {
                return ERROR;
            }
            String digits = requireNonNullElse(number.group(2), number.group(3) == null ? "NaN" : "Infinity");
            return new Value.Real(Double.parseDouble(number.group(1) + digits));
        }
        Double number = value.asNumber() == null ? Times.seconds(value) : value.asNumber();
        return number != null ? new Value.Real(number) : value == UNDEFINED ? UNDEFINED : ERROR;
    }

    static Value integer(Value value) {
        return value == UNDEFINED ? UNDEFINED : rounded(value, number -> number);
    }

    static Value rounded(Value value, DoubleUnaryOperator rounding) {
        if (value instanceof Value.Int) {
            return value;
        }
        return real(value) instanceof Value.Real real ? truncated(rounding.applyAsDouble(real.value())) : ERROR;
    }

    static Value power(Value base, Value exponent) {
        if (!(real(base) instanceof Value.Real a) || !(real(exponent) instanceof Value.Real b)) {
            return ERROR;
        }
        double result = Math.pow(a.value(), b.value());
        return base instanceof Value.Int && exponent instanceof Value.Int && b.value() >= 0
                ? truncated(result + 0.5)
                : new Value.Real(result);
    }

    /** The first step that is large enough, otherwise a multiple of the last. */
    static Value quantize(Value value, Value steps) {
        if (!(real(value) instanceof Value.Real wanted)) {
            return ERROR;
        }
        Value last = steps;
        if (steps instanceof Value.Items list) {
            last = new Value.Int(0);
            for (Value step : list.values()) {
                if (!(real(step) instanceof Value.Real size)) {
                    return ERROR;
                }
                if (size.value() >= wanted.value()) {
                    return step;
                }
                last = step;
            }
        }
        if (!(real(last) instanceof Value.Real quantum)) {
            return ERROR;
        }
        if (quantum.value() == 0) {
            return value;
        }
        if (value instanceof Value.Int whole && last instanceof Value.Int step) {
            return new Value.Int((whole.value() + step.value() - 1) / step.value() * step.value());
        }
        return new Value.Real(Math.ceil(wanted.value() / quantum.value()) * quantum.value());
    }

    static Value sum(Value items, boolean averaged) {
        List<Value> numbers = numbers(items);
        if (numbers == null) {
            return items == UNDEFINED ? UNDEFINED : ERROR;
        }
        Value total = numbers.stream()
                .reduce((a, b) -> Operators.apply(Operator.PLUS, a, b))
                .orElse(new Value.Int(0));
        return averaged && !numbers.isEmpty()
                ? Operators.apply(Operator.DIVIDE, total, new Value.Real(numbers.size()))
                : total;
    }

    static Value extreme(Value items, Operator beats) {
        List<Value> numbers = numbers(items);
        if (numbers == null) {
            return items == UNDEFINED ? UNDEFINED : ERROR;
        }
        Value best = numbers.stream()
                .reduce((a, b) -> Operators.apply(beats, b, a).isTrue() ? b : a)
                .orElse(UNDEFINED);
        return numbers.stream().anyMatch(Value.Real.class::isInstance)
                ? real(best)
                : numbers.size() > 1 ? Operators.boolAsInt(best) : best;
    }

    /** As on x86, where whatever does not fit becomes the least long. */
    private static Value truncated(double number) {
        return new Value.Int(Math.abs(number) < 0x1p63 ? (long) number : Long.MIN_VALUE);
    }

    /** A list's members without the undefined ones; null if it is no list of numbers. */
    private static @Nullable List<Value> numbers(Value items) {
        if (!(items instanceof Value.Items list)) {
            return null;
        }
        List<Value> defined =
                list.values().stream().filter(item -> item != UNDEFINED).toList();
        return defined.stream().allMatch(item -> item.asNumber() != null) ? defined : null;
    }
}
