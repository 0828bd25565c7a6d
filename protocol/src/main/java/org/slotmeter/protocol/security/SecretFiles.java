package org.slotmeter.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.slotmeter.protocol.SlotmeterException;

/** Reads the small text files that hold tokens, keys and certificates. */
public final class SecretFiles {
    private static final int MAX_BYTES = 1 << 20;

    public record Line(int number, String text) {}

    private SecretFiles() {}

    /** Those that are neither blank nor {@code #} comments, stripped. */
    public static List<Line> lines(Path file) {
        List<String> lines = read(file).lines().map(String::strip).toList();
        return IntStream.range(0, lines.size())
                .mapToObj(i -> new Line(i + 1, lines.get(i)))
                .filter(line -> !line.text().isEmpty() && !line.text().startsWith("#"))
                .toList();
    }

    static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw SlotmeterException.badInput(file + ": larger than 1 MiB");
            }
            String text = new String(bytes, UTF_8);
            if (text.indexOf(0) >= 0) {
                throw SlotmeterException.badInput(file + ": binary or UTF-16; save it as plain text in UTF-8");
            }
            return text.replace("\uFEFF", "");
        } catch (IOException e) {
            throw SlotmeterException.badInput("cannot read " + file, e);
        }
    }
}
