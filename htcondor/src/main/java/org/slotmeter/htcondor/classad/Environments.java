package org.slotmeter.htcondor.classad;

import static org.slotmeter.htcondor.classad.Value.Special.ERROR;
import static org.slotmeter.htcondor.classad.Value.Special.UNDEFINED;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The functions on environments. The old syntax parts them by semicolons, and the new by spaces, with single quotes. */
final class Environments {
    private static final Pattern ENTRY = Pattern.compile("(?:[^\\s']++|'[^']*+')++");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\\s']");

    private Environments() {}

    static Value fromOldSyntax(Value value) {
        if (!(value instanceof Value.Str old)) {
            return value == UNDEFINED ? UNDEFINED : ERROR;
        }
        return joined(Stream.of(old.value().split(";"))
                .map(String::stripLeading)
                .filter(entry -> !entry.isEmpty())
                .toList());
    }

    static Value merge(List<Value> arguments) {
        List<String> entries = new ArrayList<>();
        for (Value argument : arguments) {
            if (argument instanceof Value.Str environment) {
                ENTRY.matcher(environment.value()).results().forEach(entry -> entries.add(entry.group()));
            } else if (argument != UNDEFINED) {
                return ERROR;
            }
        }
        return joined(entries);
    }

    private static Value joined(List<String> entries) {
        Map<String, String> byName = new TreeMap<>();
        for (String entry : entries) {
            if (entry.indexOf('=') <= 0) {
                return ERROR;
            }
            if (NEEDS_QUOTES.matcher(entry).find()) {
                throw new Unknowable("it rewrites an environment that needs quotes");
            }
            byName.put(entry.substring(0, entry.indexOf('=')), entry);
        }
        return new Value.Str(String.join(" ", byName.values()));
    }
}
