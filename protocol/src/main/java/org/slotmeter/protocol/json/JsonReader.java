package org.slotmeter.protocol.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Pace;
import org.slotmeter.protocol.model.Sample;

/** Reads what {@link JsonWriter} writes. A field that is absent is null, zero or false. */
final class JsonReader {
    /** What a label from a newer release is read as. One of any other type is read as null. */
    private static final Map<Class<?>, Labelled> UNKNOWN_LABELS = Map.of(
            Cause.class,
            Cause.UNEXPLAINED,
            Pace.Verdict.class,
            Pace.Verdict.UNKNOWN,
            Ending.Kind.class,
            Ending.Kind.UNKNOWN,
            MemorySource.class,
            MemorySource.NONE,
            Alert.Severity.class,
            Alert.Severity.WARNING,
            Origin.class,
            Origin.MODELLED);

    private static final Map<Type, Object> ABSENT =
            Map.of(long.class, 0L, int.class, 0, double.class, 0.0, boolean.class, false);

    private JsonReader() {}

    static <T> T read(JsonParser in, Class<T> type) throws IOException {
        Object tree = in.nextToken() == null ? null : tree(in);
        if (tree == null) {
            throw new IOException("there is no value");
        }
        try {
            return type.cast(requireNonNull(bind(tree, type)));
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException mismatch) {
            throw new IOException(mismatch.getMessage(), mismatch);
        }
    }

    /** The value at the parser, as maps, lists and plain values. The parser limits how deep they go. */
    private static @Nullable Object tree(JsonParser in) throws IOException {
        return switch (in.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                for (String name; (name = in.nextFieldName()) != null; ) {
                    in.nextToken();
                    fields.put(name, tree(in));
                }
                yield fields;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    items.add(tree(in));
                }
                yield items;
            }
            case VALUE_STRING -> in.getText();
            case VALUE_NUMBER_INT ->
                in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? in.getNumberValue()
                        : Long.valueOf(in.getLongValue());
            case VALUE_NUMBER_FLOAT -> Double.valueOf(in.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> Boolean.valueOf(in.getBooleanValue());
            default -> null;
        };
    }

    private static @Nullable Object bind(@Nullable Object tree, Type type) {
        if (tree == null) {
            return ABSENT.get(type);
        }
        if (type instanceof ParameterizedType generic) {
            return collection(tree, generic);
        }
        if (type == long.class || type == Long.class) {
            return as(Long.class, tree);
        }
        if (type == int.class || type == Integer.class) {
            return Math.toIntExact(as(Long.class, tree));
        }
        if (type == double.class || type == Double.class) {
            return as(Number.class, tree).doubleValue();
        }
        if (type == boolean.class || type == Boolean.class) {
            return as(Boolean.class, tree);
        }
        if (type == Sample.class) {
            return SampleJson.read(
                    as(Map.class, tree), (SampleJson.Labels) requireNonNull(bind(tree, SampleJson.Labels.class)));
        }
        Class<?> plain = (Class<?>) type;
        return plain.isRecord() && plain != Endpoint.class
                ? record(as(Map.class, tree), Layout.of(plain))
                : fromText(as(String.class, tree), plain);
    }

    private static Object collection(Object tree, ParameterizedType type) {
        Type[] arguments = type.getActualTypeArguments();
        if (type.getRawType() == Map.class) {
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            Map<?, ?> fields = as(Map.class, tree);
            fields.forEach((name, value) -> entries.put(name, bind(value, arguments[1])));
            return entries;
        }
        List<@Nullable Object> items = new ArrayList<>();
        for (Object item : as(List.class, tree)) {
            items.add(bind(item, arguments[0]));
        }
        return items;
    }

    private static Object record(Map<?, ?> fields, Layout layout) {
        @Nullable Object[] values = new Object[layout.components().size()];
        for (int i = 0; i < values.length; i++) {
            Layout.Field field = layout.components().get(i);
            values[i] = bind(
                    field.inline() ? fields : fields.get(field.name()),
                    field.accessor().getGenericReturnType());
        }
        return layout.create(values);
    }

    private static @Nullable Object fromText(String text, Class<?> type) {
        if (type == String.class) {
            return text;
        }
        if (type == Instant.class) {
            return Instant.parse(text);
        }
        if (type == LocalDate.class) {
            return LocalDate.parse(text);
        }
        return type == Endpoint.class ? Endpoint.parse(text) : labelled(text, type);
    }

    private static @Nullable Labelled labelled(String label, Class<?> type) {
        for (Object constant : requireNonNull(type.getEnumConstants(), type::getName)) {
            if (constant instanceof Labelled value && value.label().equals(label)) {
                return value;
            }
        }
        return UNKNOWN_LABELS.get(type);
    }

    static <T> T as(Class<T> kind, Object tree) {
        if (!kind.isInstance(tree)) {
            throw new IllegalArgumentException("a value is no " + kind.getSimpleName());
        }
        return kind.cast(tree);
    }
}
