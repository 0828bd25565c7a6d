package org.slotmeter.htcondor.classad;

import java.util.List;

/** The functions that requests use. Any other gives {@code error}. */
final class Functions {
    private Functions() {}

    static Value apply(String name, List<Value> arguments) {
        if (name.equals("isundefined") && arguments.size() == 1) {
            return new Value.Bool(arguments.get(0) == Value.Special.UNDEFINED);
        }
        if (name.equals("quantize") && arguments.size() == 2) {
            return quantize(arguments.get(0), arguments.get(1));
        }
        if (arguments.size() != 1) {
            return Value.Special.ERROR;
        }
        Value argument = arguments.get(0);
        if (argument instanceof Value.Special) {
            return argument;
        }
        if (argument instanceof Value.Items list) {
            return name.equals("max") || name.equals("min")
                    ? extreme(name.equals("max") ? ">" : "<", list.values())
                    : Value.Special.ERROR;
        }
        Double number = Operators.number(argument);
        if (number == null) {
            return Value.Special.ERROR;
        }
        return switch (name) {
            case "ceiling" -> new Value.Int((long) Math.ceil(number));
            case "floor" -> new Value.Int((long) Math.floor(number));
            case "round" -> new Value.Int((long) Math.rint(number));
            case "int" -> new Value.Int(number.longValue());
            case "real" -> new Value.Real(number);
            default -> Value.Special.ERROR;
        };
    }

    private static Value extreme(String beats, List<Value> values) {
        Value best = Value.Special.UNDEFINED;
        for (Value value : values) {
            if (value == Value.Special.UNDEFINED) {
                continue;
            }
            if (Operators.number(value) == null) {
                return Value.Special.ERROR;
            }
            if (best == Value.Special.UNDEFINED
                    || Operators.apply(beats, value, best).equals(new Value.Bool(true))) {
                best = value;
            }
        }
        return best;
    }

    /** The first step that is large enough, otherwise a multiple of the last. */
    private static Value quantize(Value value, Value steps) {
        Value last = steps;
        if (steps instanceof Value.Items list) {
            for (Value step : list.values()) {
                if (Operators.apply(">=", step, value).equals(new Value.Bool(true))) {
                    return step;
                }
                last = step;
            }
        }
        Double number = Operators.number(value);
        Double quantum = Operators.number(last);
        if (number == null || quantum == null) {
            return Value.Special.ERROR;
        }
        return quantum == 0 ? value : Operators.apply("*", new Value.Int((long) Math.ceil(number / quantum)), last);
    }
}
