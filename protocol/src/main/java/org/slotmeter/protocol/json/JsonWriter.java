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
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Usage;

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
        } else if (value instanceof Record || value instanceof Map) {
            out.writeStartObject();
            writeFields(value, out);
            out.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(item, out);
            }
            out.writeEndArray();
        } else {
            throw new IllegalArgumentException(value.getClass() + " has no form in JSON");
        }
    }

    private static void writeFields(Object value, JsonGenerator out) throws IOException {
        if ((value instanceof Sample sample ? SampleJson.fieldsOf(sample) : value) instanceof Map<?, ?> entries) {
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.writeFieldName((String) entry.getKey());
                write(entry.getValue(), out);
            }
            return;
        }
        for (Layout.Field field : Layout.of(value.getClass()).written()) {
            if (field.inline()) {
                writeFields(requireNonNull(field.of(value)), out);
            } else {
                out.writeFieldName(field.name());
                write(value instanceof Usage usage && usage.isUnknown(field.name()) ? null : field.of(value), out);
            }
        }
    }
}
