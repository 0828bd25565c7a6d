package org.slotmeter.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of every route and command: snake-case names, nulls written out, enums as labels and times in ISO 8601.
 * Unknown fields are skipped, so an older command can read a newer daemon.
 *
 * <p>It stands on Jackson's parser and generator alone. Jackson's data binding would add a tenth to the agent's memory,
 * and a quarter of a second to each command.
 */
public final class Json {
    private static final JsonFactory FACTORY = new JsonFactory();

    private Json() {}

    /** Compact, in UTF-8. */
    public static byte[] bytes(Object value) {
        return write(value, null);
    }

    /** Indented, with no line end after the last brace. */
    public static String pretty(Object value) {
        PrettyPrinter printer = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        return new String(write(value, printer), UTF_8);
    }

    private static byte[] write(Object value, @Nullable PrettyPrinter printer) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = FACTORY.createGenerator(bytes).setPrettyPrinter(printer)) {
            JsonWriter.write(value, out);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    /** Reads a record. It may name only the fields that its reader wants. */
    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        try (JsonParser in = FACTORY.createParser(json)) {
            return JsonReader.read(in, type);
        }
    }
}
