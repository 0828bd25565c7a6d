package org.slotmeter.packaging.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slotmeter.packaging.Shipped;
import org.slotmeter.protocol.Commands;
import org.slotmeter.protocol.Endpoint;

/** The shipped program as a process that can be killed and started again. Its output gathers in one log. */
final class KillableDaemon implements AutoCloseable {
    static final Path LAUNCHER = Path.of(System.getProperty("slotmeter.launcher", "target/slotmeter/bin/slotmeter"))
            .toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final int httpPort = Commands.freePort();
    private final Path log;
    private final List<String> wrapper;
    private final Thread reaper = new Thread(this::kill);
    private volatile Process process;

    /** Runs the program through {@code wrapper}, a command that ends in {@code exec}. */
    KillableDaemon(Path log, List<String> wrapper) {
        this.log = log;
        this.wrapper = wrapper;
        Runtime.getRuntime().addShutdownHook(reaper);
    }

    KillableDaemon(Path log) {
        this(log, List.of());
    }

    /** The address to give it for its HTTP port. */
    Endpoint http() {
        return new Endpoint("127.0.0.1", httpPort);
    }

    /** Returns once its HTTP port is open. Collections among the arguments are spread out. */
    KillableDaemon start(Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(LAUNCHER.toString());
        Arrays.stream(arguments)
                .flatMap(argument -> argument instanceof Collection<?> many ? many.stream() : Stream.of(argument))
                .forEach(argument -> command.add(argument.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // A killed JVM leaves the native libraries that it unpacked.
        builder.environment()
                .merge(
                        "SLOTMETER_JAVA_OPTS",
                        "-Djava.io.tmpdir=" + log.getParent(),
                        (given, ours) -> given + " " + ours);
        builder.environment().remove("SLOTMETER_LOG");
        process = builder.start();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!isListening()) {
            if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                throw new AssertionError(command + " did not start:\n" + log());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
        }
        return this;
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), httpPort)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    byte[] fetch(String uri) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create("http://" + http() + uri).toURL().openConnection();
        connection.setReadTimeout((int) PATIENCE.toMillis());
        try (InputStream in = connection.getInputStream()) {
            return in.readAllBytes();
        }
    }

    <T> T get(String uri, Class<T> type) throws IOException {
        return Shipped.parse(new String(fetch(uri), UTF_8), type);
    }

    JsonNode status() throws IOException {
        return get("/v1/status", JsonNode.class);
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    boolean isAlive() {
        return process != null && process.isAlive();
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Sends SIGTERM and returns the exit status. */
    int stop() {
        process.destroy();
        return process.onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(reaper);
    }
}
