package org.slotmeter.protocol.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.Temporal;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.model.Labelled;

/** Writes records, collections, maps and plain values. */
final class JsonWriter {
    private JsonWriter() {}

    static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value == null) {
            out.writeNull();
        } else if (value instanceof Long || value instanceof Integer) {
            out.writeNumber(((Number) value).longValue());
        } else if (value instanceof Double number) {
            out.writeNumber(number);
        } else if (value instanceof Boolean truth) {
            out.writeBoolean(truth);
        } else if (value instanceof Labelled labelled) {
            out.writeString(labelled.label());
        } else if (value instanceof String
                || value instanceof Temporal
                || value instanceof Endpoint
                || value instanceof Path) {
            out.writeString(value.toString());
        } else if (value instanceof Record) {
            out.writeStartObject();
            writeFields(value, out);
            out.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(item, out);
            }
            out.writeEndArray();
        } else if (value instanceof Map<?, ?> entries) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.writeFieldName((String) entry.getKey());
                write(entry.getValue(), out);
            }
            out.writeEndObject();
        } else {
            throw new IllegalArgumentException(value.getClass() + " has no form in JSON");
        }
    }

    private static void writeFields(Object record, JsonGenerator out) throws IOException {
        for (Layout.Field field : Layout.of(record.getClass()).written()) {
            if (field.inline()) {
                writeFields(requireNonNull(field.of(record)), out);
            } else {
                out.writeFieldName(field.name());
                write(field.of(record), out);
            }
        }
    }
}
