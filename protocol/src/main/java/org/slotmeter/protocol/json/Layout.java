package org.slotmeter.protocol.json;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Payload;

/** How one kind of record lies in a JSON object. */
final class Layout {
    /** Methods that are written after a record's components, and never read. */
    private static final Map<Class<?>, String> DERIVED = Map.of(Alert.class, "state", Payload.class, "verified");

    /** A job says who it is before its figures. Its identity and sample have no object of their own. */
    private static final List<String> JOB = List.of(
            "key",
            "identity",
            "node",
            "state",
            "unheardSeconds",
            "ending",
            "samples",
            "sample",
            "gpus",
            "pace",
            "corrections",
            "breakdown");

    private static final Set<String> INLINE_IN_JOB = Set.of("identity", "sample");

    private static final Map<Class<?>, Layout> KNOWN = new ConcurrentHashMap<>();

    /** One value of a record.
     *
     * @param inline whether its own fields stand among the record's
     */
    record Field(String name, Method accessor, boolean inline) {
        @Nullable
        Object of(Object record) {
            try {
                return accessor.invoke(record);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(accessor.toString(), e);
            }
        }
    }

    private final List<Field> components;
    private final List<Field> written;
    private final Constructor<?> constructor;

    private Layout(Class<?> type) throws NoSuchMethodException {
        RecordComponent[] parts = type.getRecordComponents();
        components = new ArrayList<>();
        Class<?>[] parameters = new Class<?>[parts.length];
        for (RecordComponent part : parts) {
            parameters[components.size()] = part.getType();
            components.add(field(type, part.getName()));
        }
        constructor = type.getDeclaredConstructor(parameters);
        constructor.setAccessible(true);

        written = new ArrayList<>(type == JobRecord.class ? List.of() : components);
        for (String name : type == JobRecord.class
                ? JOB
                : Stream.ofNullable(DERIVED.get(type)).toList()) {
            written.add(field(type, name));
        }
    }

    static Layout of(Class<?> type) {
        return KNOWN.computeIfAbsent(type, each -> {
            try {
                return new Layout(each);
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static Field field(Class<?> type, String name) throws NoSuchMethodException {
        Method accessor = type.getDeclaredMethod(name);
        accessor.setAccessible(true);
        StringBuilder snake = new StringBuilder();
        for (int i = 0; i < name.length(); i++) {
            char letter = name.charAt(i);
            snake.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
        }
        return new Field(snake.toString(), accessor, type == JobRecord.class && INLINE_IN_JOB.contains(name));
    }

    List<Field> written() {
        return written;
    }

    /** In the order in which {@link #create} takes their values. */
    List<Field> components() {
        return components;
    }

    /** Throws {@link IllegalArgumentException} if the record refuses the values. */
    Object create(@Nullable Object[] values) {
        try {
            return constructor.newInstance(values);
        } catch (InvocationTargetException refused) {
            throw new IllegalArgumentException(
                    "not a whole " + constructor.getDeclaringClass().getSimpleName(), refused.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
