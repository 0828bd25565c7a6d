package org.slotmeter.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotmeter.protocol.model.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slotmeter.protocol.json.Json;

/** The built program, run through its launcher as a user would. */
public final class Shipped {
    public static final Path TREE = Path.of("target/slotmeter").toAbsolutePath();
    public static final String LAUNCHER = TREE.resolve("bin/slotmeter").toString();

    public record Result(int status, String out, String err) {}

    private Shipped() {}

    /** Not {@code Release.VERSION}, which has no manifest here if a fixture of its package is loaded first. */
    static String version() {
        return succeed(LAUNCHER, "--version").strip().split(" ", 2)[1];
    }

    public static Result slotmeter(String... arguments) {
        return execute(
                "", Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).toList());
    }

    public static Result execute(String input, List<String> command) {
        try {
            Path directory = Files.createTempDirectory(TREE.getParent(), "output");
            Path in = Files.writeString(directory.resolve("in"), input);
            Path out = directory.resolve("out");
            Path err = directory.resolve("err");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment()
                    .put("XDG_STATE_HOME", TREE.resolveSibling("state").toString());
            Process process = builder.start();
            if (!process.waitFor(10, TimeUnit.MINUTES)) {
                process.destroyForcibly();
                throw new AssertionError(command + " did not end");
            }
            Result result = new Result(
                    process.exitValue(),
                    new String(Files.readAllBytes(out), UTF_8),
                    new String(Files.readAllBytes(err), UTF_8));
            for (Path file : List.of(in, out, err, directory)) {
                Files.delete(file);
            }
            return result;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(command + " could not be run", e);
        }
    }

    /** Runs a command that must succeed, and returns its output. */
    public static String succeed(String... command) {
        Result result = execute("", List.of(command));
        assertThat(result.status())
                .as("%s%n%s%s", List.of(command), result.out(), result.err())
                .isZero();
        return result.out();
    }

    public static String fetch(String url) throws IOException {
        try (InputStream in = URI.create(url).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    public static <T> T parse(String json, Class<T> type) {
        try {
            return type == JsonNode.class
                    ? type.cast(new ObjectMapper().readTree(json))
                    : Json.read(json.getBytes(UTF_8), type);
        } catch (IOException e) {
            throw new AssertionError("not a " + type.getSimpleName() + ": " + json, e);
        }
    }

    /** The project's standard of accuracy: 3% and 8 MiB. */
    public static boolean isAccurate(Long bytes, double truthMib) {
        return bytes != null && Math.abs((double) bytes / MIB - truthMib) <= truthMib * 0.03 + 8;
    }
}
