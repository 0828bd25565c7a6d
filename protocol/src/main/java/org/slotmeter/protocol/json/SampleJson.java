package org.slotmeter.protocol.json;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;

/** A sample as JSON has it: an object for each group of figures. */
final class SampleJson {
    /** What a sample holds besides its figures. */
    record Labels(
            Instant measuredAt,
            long runMillis,
            int processes,
            @Nullable OfMemory memory,
            @Nullable OfHtcondor htcondor) {}

    record OfMemory(boolean unlimited, @Nullable MemorySource source) {}

    record OfHtcondor(@Nullable Origin origin) {}

    private SampleJson() {}

    static Map<String, Object> fieldsOf(Sample sample) {
        Map<String, Map<String, @Nullable Object>> groups = new LinkedHashMap<>();
        for (Figure figure : Figure.BY_WIRE_ID) {
            Map<String, @Nullable Object> group = groups.computeIfAbsent(figure.group(), name -> new LinkedHashMap<>());
            if (figure == Figure.HTCONDOR_MEMORY) {
                group.put("origin", sample.origin());
            }
            group.put(figure.field(), figure.unit().isDecimal() ? (Object) sample.decimal(figure) : sample.get(figure));
            if (figure == Figure.MEMORY_LIMIT) {
                group.put("unlimited", sample.unlimited());
                group.put("source", sample.source());
            }
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("measured_at", sample.measuredAt());
        fields.put("run_millis", sample.runMillis());
        fields.put("processes", sample.processes());
        fields.putAll(groups);
        return fields;
    }

    static Sample read(Map<?, ?> fields, Labels labels) {
        Figures.Builder figures = Figures.builder();
        for (Figure figure : Figure.BY_WIRE_ID) {
            if (fields.get(figure.group()) instanceof Map<?, ?> group && group.get(figure.field()) != null) {
                Object value = requireNonNull(group.get(figure.field()));
                figures.set(
                        figure,
                        figure.unit().isDecimal()
                                ? Math.round(JsonReader.as(Number.class, value).doubleValue() * 1000)
                                : JsonReader.as(Long.class, value));
            }
        }
        OfMemory memory = requireNonNullElse(labels.memory, new OfMemory(false, null));
        Origin origin = labels.htcondor == null ? null : labels.htcondor.origin;
        return new Sample(
                labels.measuredAt,
                labels.runMillis,
                labels.processes,
                figures.build(),
                memory.unlimited,
                requireNonNullElse(memory.source, MemorySource.NONE),
                requireNonNullElse(origin, Origin.MODELLED));
    }
}
