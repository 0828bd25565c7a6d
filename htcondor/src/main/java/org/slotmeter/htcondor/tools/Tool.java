package org.slotmeter.htcondor.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slotmeter.protocol.model.Text;

/** Runs one of HTCondor's own commands, which know the pool's security settings. No shell ever sees the arguments. */
public final class Tool {
    private static final int DEADLINE_SECONDS = 600;

    public interface Reader<T> {
        T read(InputStream output) throws IOException;
    }

    /** The command ran, and ended with an error. */
    public static final class Failed extends IOException {
        private static final long serialVersionUID = 1;

        Failed(String message) {
            super(message);
        }
    }

    private Tool() {}

    public static String text(InputStream output) throws IOException {
        return new String(output.readAllBytes(), UTF_8).strip();
    }

    public static <T> T run(
            List<String> command, Map<String, String> environment, boolean mustSucceed, Reader<T> reader)
            throws IOException {
        Path errors = Files.createTempFile("slotmeter-tool", ".err");
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
            builder.environment().putAll(environment);
            Process tool = builder.start();
            T answer = await(tool, reader);
            if (mustSucceed && tool.exitValue() != 0) {
                String complaint = new String(Files.readAllBytes(errors), UTF_8).strip();
                throw new Failed(command.get(0) + " failed with status " + tool.exitValue() + ": "
                        + Text.printable(complaint.replace('\n', ' ')));
            }
            return answer;
        } finally {
            Files.delete(errors);
        }
    }

    private static <T> T await(Process tool, Reader<T> reader) throws IOException {
        Future<?> alarm = tool.onExit()
                .completeOnTimeout(tool, DEADLINE_SECONDS, TimeUnit.SECONDS)
                .thenAccept(overdue -> overdue.toHandle().destroyForcibly());
        try {
            tool.getOutputStream().close();
            T answer;
            // Closing ends a tool whose output is not wanted whole.
            try (InputStream output = tool.getInputStream()) {
                answer = reader.read(output);
            }
            tool.waitFor();
            return answer;
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", stopping);
        } finally {
            alarm.cancel(false);
            tool.destroyForcibly();
        }
    }
}
