package org.slotmeter.htcondor.classad;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.htcondor.classad.Value.Special.ERROR;
import static org.slotmeter.htcondor.classad.Value.Special.UNDEFINED;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Instants and durations. This machine's time zone stands in for that of the one that would evaluate them. */
final class Times {
    private static final long DAY = 86_400;
    private static final double FARTHEST = 1e11;
    private static final Pattern DURATION =
            Pattern.compile("(-?)(?:(\\d{1,9})\\+)?(?:(?:(\\d{1,9}):)?(\\d{1,9}):)?(\\d{1,9}(?:\\.\\d{1,9})?)");
    private static final Pattern PLACEHOLDER = Pattern.compile("%(.)");

    /** From C's strftime to Java's patterns. */
    private static final Map<String, String> PATTERNS = Stream.of(
                    ("a=EEE|A=EEEE|b=MMM|B=MMMM|c=EEE MMM ppd HH:mm:ss yyyy|d=dd|"
                                    + "e=ppd|F=yyyy-MM-dd|H=HH|I=hh|j=DDD|m=MM|M=mm|p=a|S=ss|T=HH:mm:ss|x=MM/dd/yy|X=HH:mm:ss|y=yy|Y=yyyy|"
                                    + "z=xx|Z=zzz|%='%'")
                            .split("\\|"))
            .collect(Collectors.toMap(pair -> pair.substring(0, 1), pair -> pair.substring(2)));

    private Times() {}

    static Value absolute(List<Value> arguments) {
        Value first = arguments.isEmpty() ? Functions.now() : arguments.get(0);
        if (arguments.size() > 2 || first instanceof Value.Special) {
            return first == UNDEFINED ? UNDEFINED : ERROR;
        }
        if (first instanceof Value.Str text) {
            try {
                OffsetDateTime time = OffsetDateTime.parse(text.value());
                return new Value.AbsTime(time.toEpochSecond(), time.getOffset().getTotalSeconds());
            } catch (DateTimeParseException otherForm) {
                throw new Unknowable("it has a date in a form that slotmeter does not read");
            }
        }
        if (!(NumberFunctions.real(first) instanceof Value.Real seconds)) {
            return ERROR;
        }
        Double offset = arguments.size() == 2
                ? arguments.get(1).asNumber()
                : Double.valueOf(local(seconds.value()).getOffset().getTotalSeconds());
        return offset == null ? ERROR : new Value.AbsTime((long) seconds.value(), offset.intValue());
    }

    static Value relative(Value value) {
        if (!(value instanceof Value.Str text)) {
            Value number = NumberFunctions.real(value);
            return number instanceof Value.Real seconds ? new Value.RelTime(seconds.value()) : number;
        }
        Matcher parts = DURATION.matcher(text.value());
        if (!parts.matches()) {
            throw new Unknowable("it has a duration in a form that slotmeter does not read");
        }
        double seconds = 0;
        long[] units = {DAY, 3600, 60, 1};
        for (int i = 0; i < units.length; i++) {
            seconds += Double.parseDouble(requireNonNullElse(parts.group(i + 2), "0")) * (double) units[i];
        }
        return new Value.RelTime(parts.group(1).isEmpty() ? seconds : -seconds);
    }

    static Value interval(Value value) {
        if (!(NumberFunctions.integer(value) instanceof Value.Int whole)) {
            return ERROR;
        }
        long total = (int) whole.value();
        long seconds = Math.abs(total);
        String text = String.format(
                Locale.ROOT, "%d+%02d:%02d:%02d", seconds / DAY, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        return new Value.Str((total < 0 ? "-" : "") + text.replaceFirst("^[0+:]*(?=\\d)", ""));
    }

    static Value format(List<Value> arguments) {
        Value time = arguments.isEmpty() ? Functions.now() : arguments.get(0);
        Value format = arguments.size() < 2 ? new Value.Str("%c") : arguments.get(1);
        if (arguments.size() > 2
                || time instanceof Value.Str
                || !(NumberFunctions.real(time) instanceof Value.Real seconds)
                || !(format instanceof Value.Str text)) {
            return ERROR;
        }
        ZonedDateTime at = local(seconds.value());
        return new Value.Str(PLACEHOLDER
                .matcher(text.value())
                .replaceAll(match -> Matcher.quoteReplacement(field(match.group(1), at))));
    }

    private static String field(String letter, ZonedDateTime at) {
        int weekday = at.getDayOfWeek().getValue();
        String pattern = PATTERNS.get(letter);
        return switch (letter) {
            case "u" -> Integer.toString(weekday);
            case "w" -> Integer.toString(weekday % 7);
            case "U" -> String.format(Locale.ROOT, "%02d", (at.getDayOfYear() + 6 - weekday % 7) / 7);
            case "W" -> String.format(Locale.ROOT, "%02d", (at.getDayOfYear() + 7 - weekday) / 7);
            default -> {
                if (pattern == null) {
                    throw new Unknowable("it formats a time with a letter that slotmeter does not know");
                }
                yield DateTimeFormatter.ofPattern(pattern, Locale.US).format(at);
            }
        };
    }

    private static ZonedDateTime local(double seconds) {
        if (!(Math.abs(seconds) < FARTHEST)) {
            throw new Unknowable("it has a time that is thousands of years away");
        }
        return Instant.ofEpochSecond((long) seconds).atZone(ZoneId.systemDefault());
    }

    /** Null for anything but a time. */
    static @Nullable Double seconds(Value value) {
        if (value instanceof Value.AbsTime instant) {
            return (double) instant.seconds();
        }
        return value instanceof Value.RelTime duration ? duration.seconds() : null;
    }

    /** For operands of which at least one is a time. */
    static Value apply(Operator operator, Value left, Value right) {
        Double a = seconds(left);
        Double b = seconds(right);
        Value result = a == null || b == null ? ERROR : Operators.apply(operator, new Value.Real(a), new Value.Real(b));
        boolean alike = left.getClass() == right.getClass();
        if (result instanceof Value.Bool && alike) {
            return result;
        }
        if (result instanceof Value.Real seconds && (operator == Operator.PLUS || operator == Operator.MINUS)) {
            if (left instanceof Value.AbsTime instant && !alike) {
                return new Value.AbsTime((long) seconds.value(), instant.offset());
            }
            if (alike && (left instanceof Value.RelTime || operator == Operator.MINUS)) {
                return new Value.RelTime(seconds.value());
            }
        }
        throw new Unknowable("it computes with times in a way that slotmeter does not follow");
    }
}
