package org.slotmeter.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A Docker API on a Unix socket, answering from maps that a test fills. */
final class FakeEngine implements AutoCloseable {
    final Map<String, String> inspected = new ConcurrentHashMap<>();
    final Map<String, String> stats = new ConcurrentHashMap<>();
    final List<String> requests = new CopyOnWriteArrayList<>();
    volatile boolean hangs;

    private final Path socket;
    private final String apiVersion;
    private final ServerSocketChannel server;
    private final List<SocketChannel> connections = new CopyOnWriteArrayList<>();
    private final List<SocketChannel> listeners = new CopyOnWriteArrayList<>();

    FakeEngine(FakeHost host, String apiVersion) throws IOException {
        this.apiVersion = apiVersion;
        socket = Files.createDirectories(host.root.resolve("run")).resolve("docker.sock");
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        inBackground(this::accept);
    }

    void start(String id, String name, int pid) {
        inspected.put(id, """
                {"Id": "%s", "Name": "/%s", "Created": "2026-03-01T08:00:00Z", "State": {"Pid": %d}, "SizeRw": 209715200,
                 "HostConfig": {"Memory": 1073741824}, "Config": {"Image": "lab", "Cmd": ["fit"]}}""".formatted(id, name, pid));
        announce("start", id);
    }

    void announce(String action, String id) {
        String event = "{\"Action\": \"%s\", \"Actor\": {\"ID\": \"%s\"}}\n".formatted(action, id);
        listeners.forEach(listener -> send(listener, Integer.toHexString(event.length()) + "\r\n" + event + "\r\n"));
    }

    boolean isFollowed() {
        return !listeners.isEmpty();
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel connection = server.accept();
                connections.add(connection);
                inBackground(() -> serve(connection));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void serve(SocketChannel connection) {
        try {
            BufferedReader lines = new BufferedReader(Channels.newReader(connection, UTF_8));
            for (String line; (line = lines.readLine()) != null; ) {
                if (line.startsWith("GET ")) {
                    String path = line.split(" ", 3)[1];
                    requests.add(path);
                    if (!hangs && !answer(connection, path)) {
                        return;
                    }
                }
            }
        } catch (IOException closed) {
            // The client left.
        }
    }

    /** Returns whether the connection can take another request. */
    private boolean answer(SocketChannel connection, String versioned) {
        String path = versioned.replace("/v" + apiVersion + "/", "/");
        if (path.startsWith("/events")) {
            send(connection, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
            listeners.add(connection);
            return false;
        }
        String body = path.equals("/_ping")
                ? "OK"
                : path.equals("/containers/json")
                        ? inspected.keySet().stream()
                                .map(id -> "{\"Id\": \"" + id + "\"}")
                                .collect(Collectors.joining(",", "[", "]"))
                        : (path.contains("/stats") ? stats : inspected).get(path.split("/", 4)[2]);
        String status = path.startsWith("/v") ? "400 Bad version" : body == null ? "404 Not Found" : "200 OK";
        String content = requireNonNullElse(body, "{}");
        send(
                connection,
                "HTTP/1.1 " + status + "\r\nApi-Version: " + apiVersion + "\r\nContent-Length: " + content.length()
                        + "\r\n\r\n" + content);
        return true;
    }

    private static void send(SocketChannel connection, String text) {
        try {
            connection.write(UTF_8.encode(text));
        } catch (IOException closed) {
            // The client left.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        Files.deleteIfExists(socket);
        for (SocketChannel connection : connections) {
            connection.close();
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "fake-engine");
        thread.setDaemon(true);
        thread.start();
    }
}
