package org.slotmeter.htcondor.classad;

import static org.slotmeter.htcondor.classad.Value.Special.ERROR;
import static org.slotmeter.htcondor.classad.Value.Special.UNDEFINED;

import org.jspecify.annotations.Nullable;

/** The strict operators: those that evaluate all their operands. */
final class Operators {
    private Operators() {}

    static Value apply(char operator, Value operand) {
        if (operand instanceof Value.Special) {
            return operand;
        }
        if (operator == '!') {
            return operand.truth() instanceof Value.Bool bool ? new Value.Bool(!bool.value()) : ERROR;
        }
        if (operand instanceof Value.Int whole) {
            return operator == '+' ? whole : new Value.Int(operator == '-' ? -whole.value() : ~whole.value());
        }
        if (operand instanceof Value.Real real && operator != '~') {
            return operator == '+' ? real : new Value.Real(-real.value());
        }
        return ERROR;
    }

    static Value apply(Operator operator, Value left, Value right) {
        if (operator == Operator.IS || operator == Operator.IS_NOT) {
            return identical(operator == Operator.IS, left, right);
        }
        Value special = special(left, right);
        if (special != null) {
            return special;
        }
        if (Times.seconds(left) != null || Times.seconds(right) != null) {
            return Times.apply(operator, left, right);
        }
        if (left instanceof Value.Str a && right instanceof Value.Str b) {
            return compared(operator, a.value().compareToIgnoreCase(b.value()));
        }
        if (left instanceof Value.Int a && right instanceof Value.Int b) {
            return onBits(operator, a.value(), b.value());
        }
        if (boolAsInt(left) instanceof Value.Int a && boolAsInt(right) instanceof Value.Int b) {
            return onIntegers(operator, a.value(), b.value());
        }
        Double a = left.asNumber();
        Double b = right.asNumber();
        return a == null || b == null ? ERROR : onReals(operator, a, b);
    }

    /** {@code error} if either is that, else {@code undefined} if either is that, else null. */
    static @Nullable Value special(Value left, Value right) {
        if (left == ERROR || right == ERROR) {
            return ERROR;
        }
        return left == UNDEFINED || right == UNDEFINED ? UNDEFINED : null;
    }

    static Value boolAsInt(Value value) {
        return value instanceof Value.Bool bool ? new Value.Int(bool.value() ? 1 : 0) : value;
    }

    private static Value identical(boolean wanted, Value left, Value right) {
        if (left.getClass() == right.getClass() && (left instanceof Value.Items || left instanceof Value.Ad)) {
            return ERROR;
        }
        boolean same = (left instanceof Value.Real a && right instanceof Value.Real b)
                ? a.value() == b.value()
                : left.equals(right);
        return new Value.Bool(same == wanted);
    }

    private static Value onBits(Operator operator, long a, long b) {
        return switch (operator) {
            case BIT_OR -> new Value.Int(a | b);
            case BIT_XOR -> new Value.Int(a ^ b);
            case BIT_AND -> new Value.Int(a & b);
            case SHIFT_LEFT -> new Value.Int(a << b);
            case SHIFT_RIGHT -> new Value.Int(a >> b);
            case SHIFT_RIGHT_UNSIGNED -> new Value.Int(a >>> b);
            default -> onIntegers(operator, a, b);
        };
    }

    private static Value onIntegers(Operator operator, long a, long b) {
        return switch (operator) {
            case PLUS -> new Value.Int(a + b);
            case MINUS -> new Value.Int(a - b);
            case TIMES -> new Value.Int(a * b);
            case DIVIDE -> b == 0 ? ERROR : new Value.Int(a / b);
            case REMAINDER -> b == 0 ? ERROR : new Value.Int(a % b);
            default -> compared(operator, Long.compare(a, b));
        };
    }

    private static Value onReals(Operator operator, double a, double b) {
        return switch (operator) {
            case PLUS -> real(a + b);
            case MINUS -> real(a - b);
            case TIMES -> real(a * b);
            case DIVIDE -> real(a / b);
            default -> {
                Value result = compared(operator, a < b ? -1 : a > b ? 1 : 0);
                boolean unordered = result != ERROR && (Double.isNaN(a) || Double.isNaN(b));
                yield unordered ? new Value.Bool(operator == Operator.NOT_EQUAL) : result;
            }
        };
    }

    /** HTCondor takes only an overflow upwards for an error. */
    private static Value real(double result) {
        return result == Double.POSITIVE_INFINITY ? ERROR : new Value.Real(result);
    }

    private static Value compared(Operator operator, int order) {
        return switch (operator) {
            case EQUAL -> new Value.Bool(order == 0);
            case NOT_EQUAL -> new Value.Bool(order != 0);
            case LESS -> new Value.Bool(order < 0);
            case AT_MOST -> new Value.Bool(order <= 0);
            case GREATER -> new Value.Bool(order > 0);
            case AT_LEAST -> new Value.Bool(order >= 0);
            default -> ERROR;
        };
    }
}
