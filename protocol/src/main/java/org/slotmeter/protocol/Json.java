package org.slotmeter.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.JobState;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Payload;
import org.slotmeter.protocol.model.Sample;

/**
 * The JSON of every route and command: snake-case names, nulls written out, enums as labels and times in ISO 8601.
 * Unknown fields are skipped, so an older command can read a newer daemon.
 */
public final class Json {
    /** What a label from a newer release is read as. */
    private static final Map<Class<?>, Labelled> UNKNOWN_LABELS = Map.of(
            Cause.class,
            Cause.UNEXPLAINED,
            Ending.Kind.class,
            Ending.Kind.UNKNOWN,
            MemorySource.class,
            MemorySource.NONE);

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .addMixIn(JobRecord.class, FlatJob.class)
            .addMixIn(Payload.class, UnverifiedPayload.class)
            .addMixIn(Alert.class, AlertWithState.class)
            .addModule(textValues())
            .build();

    private Json() {}

    /** Compact, in UTF-8. */
    public static byte[] bytes(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Indented, with no line end after the last brace. */
    public static String pretty(Object value) {
        DefaultPrettyPrinter printer = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        try {
            return MAPPER.writer(printer).writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Reads a value of any type that this class writes, or a {@link JsonNode}. */
    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        return MAPPER.readValue(json, type);
    }

    @JsonPropertyOrder({"key", "identity", "node", "state", "ending", "samples", "sample", "corrections", "breakdown"})
    interface FlatJob {
        @JsonUnwrapped
        Identity identity();

        @JsonUnwrapped
        Sample sample();

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        JobState state();
    }

    interface AlertWithState {
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        Alert.State state();
    }

    interface UnverifiedPayload {
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        boolean verified();
    }

    private static SimpleModule textValues() {
        SimpleModule module = new SimpleModule()
                .addSerializer(Instant.class, ToStringSerializer.instance)
                .addSerializer(LocalDate.class, ToStringSerializer.instance)
                .addSerializer(Endpoint.class, ToStringSerializer.instance)
                .addSerializer(Path.class, ToStringSerializer.instance)
                .addSerializer(Labelled.class, new JsonSerializer<Labelled>() {
                    @Override
                    public void serialize(Labelled value, JsonGenerator out, SerializerProvider provider)
                            throws IOException {
                        out.writeString(value.label());
                    }
                })
                .addDeserializer(Instant.class, fromText(Instant::parse))
                .addDeserializer(LocalDate.class, fromText(LocalDate::parse))
                .addDeserializer(Endpoint.class, fromText(Endpoint::parse));
        return module.setDeserializerModifier(new BeanDeserializerModifier() {
            @Override
            public JsonDeserializer<?> modifyEnumDeserializer(
                    DeserializationConfig config, JavaType type, BeanDescription bean, JsonDeserializer<?> byName) {
                return type.isTypeOrSubTypeOf(Labelled.class)
                        ? fromText(text -> labelled(type.getRawClass(), text))
                        : byName;
            }
        });
    }

    private static Labelled labelled(Class<?> type, String label) {
        return Arrays.stream(type.getEnumConstants())
                .map(Labelled.class::cast)
                .filter(value -> value.label().equals(label))
                .findFirst()
                .or(() -> Optional.ofNullable(UNKNOWN_LABELS.get(type)))
                .orElseThrow(
                        () -> new IllegalArgumentException("unknown " + type.getSimpleName() + " '" + label + "'"));
    }

    private static <T> JsonDeserializer<T> fromText(Function<String, T> parse) {
        return new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                try {
                    return parse.apply(in.getText());
                } catch (DateTimeException | IllegalArgumentException e) {
                    throw JsonMappingException.from(in, e.getMessage(), e);
                }
            }
        };
    }
}
