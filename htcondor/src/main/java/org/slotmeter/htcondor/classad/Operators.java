package org.slotmeter.htcondor.classad;

import org.jspecify.annotations.Nullable;

/** The strict operators: those that evaluate both sides. */
final class Operators {
    private Operators() {}

    static Value apply(String operator, Value left, Value right) {
        switch (operator) {
            case "=?=", "is" -> {
                return new Value.Bool(left.equals(right));
            }
            case "=!=", "isnt" -> {
                return new Value.Bool(!left.equals(right));
            }
            default -> {}
        }
        if (left == Value.Special.ERROR || right == Value.Special.ERROR) {
            return Value.Special.ERROR;
        }
        if (left == Value.Special.UNDEFINED || right == Value.Special.UNDEFINED) {
            return Value.Special.UNDEFINED;
        }
        if (left instanceof Value.Str a && right instanceof Value.Str b) {
            return compared(operator, a.value().compareToIgnoreCase(b.value()));
        }
        if (boolAsInt(left) instanceof Value.Int a && boolAsInt(right) instanceof Value.Int b) {
            return onIntegers(operator, a.value(), b.value());
        }
        Double a = number(left);
        Double b = number(right);
        return a == null || b == null ? Value.Special.ERROR : onReals(operator, a, b);
    }

    static @Nullable Double number(Value value) {
        if (boolAsInt(value) instanceof Value.Int whole) {
            return (double) whole.value();
        }
        return value instanceof Value.Real real ? real.value() : null;
    }

    /** A boolean, {@code undefined} or {@code error}. Numbers act as booleans. */
    static Value truth(Value value) {
        Double number = number(value);
        if (number != null) {
            return new Value.Bool(number != 0);
        }
        return value == Value.Special.UNDEFINED ? value : Value.Special.ERROR;
    }

    private static Value boolAsInt(Value value) {
        return value instanceof Value.Bool bool ? new Value.Int(bool.value() ? 1 : 0) : value;
    }

    private static Value onIntegers(String operator, long a, long b) {
        return switch (operator) {
            case "+" -> new Value.Int(a + b);
            case "-" -> new Value.Int(a - b);
            case "*" -> new Value.Int(a * b);
            case "/" -> b == 0 ? Value.Special.ERROR : new Value.Int(a / b);
            case "%" -> b == 0 ? Value.Special.ERROR : new Value.Int(a % b);
            default -> compared(operator, Long.compare(a, b));
        };
    }

    private static Value onReals(String operator, double a, double b) {
        return switch (operator) {
            case "+" -> new Value.Real(a + b);
            case "-" -> new Value.Real(a - b);
            case "*" -> new Value.Real(a * b);
            case "/" -> b == 0 ? Value.Special.ERROR : new Value.Real(a / b);
            default -> compared(operator, a < b ? -1 : a > b ? 1 : 0);
        };
    }

    private static Value compared(String operator, int order) {
        return switch (operator) {
            case "==" -> new Value.Bool(order == 0);
            case "!=" -> new Value.Bool(order != 0);
            case "<" -> new Value.Bool(order < 0);
            case "<=" -> new Value.Bool(order <= 0);
            case ">" -> new Value.Bool(order > 0);
            case ">=" -> new Value.Bool(order >= 0);
            default -> Value.Special.ERROR;
        };
    }
}
