package org.slotmeter.htcondor.classad;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotmeter.htcondor.classad.Value.Special.ERROR;
import static org.slotmeter.htcondor.classad.Value.Special.UNDEFINED;

import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** The functions that requests and policies use. Any other, or a wrong number of arguments, gives {@code error}. */
final class Functions {
    private Functions() {}

    static Value apply(String name, List<Value> arguments, Budget budget) {
        TextFunctions text = new TextFunctions(budget);
        return switch (name) {
            case "strcat" -> text.concatenate(arguments);
            case "join" -> text.join(arguments);
            case "substr" -> TextFunctions.substring(arguments);
            case "regexp" -> text.matches(arguments);
            case "split" -> text.split(arguments);
            case "stringlistsize" -> text.listSize(arguments);
            case "stringlistmember" -> text.listMember(arguments, false);
            case "stringlistimember" -> text.listMember(arguments, true);
            case "time" -> arguments.isEmpty() ? now() : ERROR;
            default ->
                switch (arguments.size()) {
                    case 1 -> ofOne(name, arguments.get(0));
                    case 2 -> ofTwo(name, arguments.get(0), arguments.get(1));
                    default -> ERROR;
                };
        };
    }

    static Value now() {
        return new Value.Int(Instant.now().getEpochSecond());
    }

    private static Value ofOne(String name, Value value) {
        return switch (name) {
            case "isundefined" -> new Value.Bool(value == UNDEFINED);
            case "iserror" -> new Value.Bool(value == ERROR);
            case "isstring" -> new Value.Bool(value instanceof Value.Str);
            case "isinteger" -> new Value.Bool(value instanceof Value.Int);
            case "isreal" -> new Value.Bool(value instanceof Value.Real);
            case "isboolean" -> new Value.Bool(value instanceof Value.Bool);
            case "islist" -> new Value.Bool(value instanceof Value.Items);
            case "isclassad" -> new Value.Bool(value instanceof Value.Ad);
            case "debug" -> value;
            case "size" -> size(value);
            case "bool" -> bool(value);
            case "int" -> NumberFunctions.integer(value);
            case "real" -> NumberFunctions.real(value);
            case "floor" -> NumberFunctions.rounded(value, Math::floor);
            case "ceiling", "ceil" -> NumberFunctions.rounded(value, Math::ceil);
            case "round" -> NumberFunctions.rounded(value, Math::rint);
            case "sum" -> NumberFunctions.sum(value, false);
            case "avg" -> NumberFunctions.sum(value, true);
            case "min" -> NumberFunctions.extreme(value, Operator.LESS);
            case "max" -> NumberFunctions.extreme(value, Operator.GREATER);
            case "string" -> TextFunctions.converted(value, text -> text);
            case "toupper" -> TextFunctions.converted(value, text -> text.toUpperCase(Locale.ROOT));
            case "tolower" -> TextFunctions.converted(value, text -> text.toLowerCase(Locale.ROOT));
            default -> ERROR;
        };
    }

    private static Value ofTwo(String name, Value a, Value b) {
        return switch (name) {
            case "quantize" -> NumberFunctions.quantize(a, b);
            case "pow" -> NumberFunctions.power(a, b);
            case "member" -> member(a, b, Operator.EQUAL);
            case "identicalmember" -> member(a, b, Operator.IS);
            case "strcmp" -> TextFunctions.compare(a, b, String::compareTo);
            case "stricmp" -> TextFunctions.compare(a, b, String::compareToIgnoreCase);
            case "versioncmp" -> TextFunctions.compare(a, b, TextFunctions::compareVersions);
            case "versionlt" -> versions(a, Operator.LESS, b);
            case "versionle" -> versions(a, Operator.AT_MOST, b);
            case "versioneq" -> versions(a, Operator.EQUAL, b);
            case "versionge" -> versions(a, Operator.AT_LEAST, b);
            case "versiongt" -> versions(a, Operator.GREATER, b);
            default -> ERROR;
        };
    }

    private static Value versions(Value a, Operator relation, Value b) {
        return Operators.apply(relation, ofTwo("versioncmp", a, b), new Value.Int(0));
    }

    private static Value size(Value value) {
        if (value instanceof Value.Str text) {
            return new Value.Int(text.value().getBytes(UTF_8).length);
        } else if (value instanceof Value.Items list) {
            return new Value.Int(list.values().size());
        } else if (value instanceof Value.Ad nested) {
            return new Value.Int(nested.ad().attributes().size());
        }
        return value == UNDEFINED ? UNDEFINED : ERROR;
    }

    private static Value bool(Value value) {
        if (value instanceof Value.Str text) {
            boolean yes = text.value().equalsIgnoreCase("true");
            return yes || text.value().equalsIgnoreCase("false") ? new Value.Bool(yes) : UNDEFINED;
        }
        return value.truth();
    }

    private static Value member(Value wanted, Value items, Operator same) {
        if (items == UNDEFINED || (wanted == UNDEFINED && same == Operator.EQUAL)) {
            return UNDEFINED;
        }
        if (!(items instanceof Value.Items list)
                || wanted instanceof Value.Items
                || wanted instanceof Value.Ad
                || (wanted == ERROR && same == Operator.EQUAL)) {
            return ERROR;
        }
        return new Value.Bool(list.values().stream()
                .anyMatch(item -> Operators.apply(same, item, wanted).isTrue()));
    }
}
