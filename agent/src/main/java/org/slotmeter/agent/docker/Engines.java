package org.slotmeter.agent.docker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.HostRoot;
import org.slotmeter.agent.work.Cost;
import org.slotmeter.agent.work.SourceHealth;

/** The host's container engines. Nothing of docker-java is loaded until one's socket exists. */
public final class Engines implements AutoCloseable {
    public static final List<String> SOCKETS =
            List.of("/run/docker.sock", "/var/run/docker.sock", "/run/podman/podman.sock");
    private static final String UNIX = "unix://";

    private final List<Path> candidates = new ArrayList<>();
    private final Map<Path, Engine> engines = new LinkedHashMap<>();
    private final List<SourceHealth> health =
            new ArrayList<>(List.of(new SourceHealth("docker", "no engine's socket exists")));
    private final AtomicBoolean activity = new AtomicBoolean();
    private final Cost cost;
    private final Runnable wake;
    private final boolean onlyIfAllowed;

    /**
     * Prepares to look in the usual places.
     *
     * @param dockerHost the variable {@code DOCKER_HOST}, which counts only if it names a Unix socket
     * @param onlyIfAllowed whether a socket that this user may not use is passed over in silence
     * @param wake asks for a tick at once
     */
    public Engines(HostRoot root, @Nullable String dockerHost, boolean onlyIfAllowed, Cost cost, Runnable wake) {
        this.cost = cost;
        this.onlyIfAllowed = onlyIfAllowed;
        this.wake = wake;
        if (dockerHost != null && dockerHost.startsWith(UNIX)) {
            candidates.add(root.resolve(dockerHost.substring(UNIX.length())));
        }
        SOCKETS.forEach(socket -> candidates.add(root.resolve(socket)));
    }

    public void lookForSockets() {
        for (Iterator<Path> each = candidates.iterator(); each.hasNext(); ) {
            Path socket = each.next();
            try {
                if (onlyIfAllowed ? Files.isWritable(socket) : socket.toFile().exists()) {
                    engines.computeIfAbsent(socket.toRealPath(), this::connect);
                    each.remove();
                }
            } catch (IOException removed) {
                // It is looked for again.
            }
        }
    }

    private Engine connect(Path socket) {
        if (!engines.isEmpty()) {
            health.add(new SourceHealth("docker-" + (engines.size() + 1), "not asked yet"));
        }
        return new Engine(socket, health.get(health.size() - 1), cost, () -> {
            activity.set(true);
            wake.run();
        });
    }

    /** Whether a container was created or found since the last call. */
    public boolean takeActivity() {
        return activity.getAndSet(false);
    }

    public List<LiveContainer> running() {
        List<LiveContainer> running = new ArrayList<>();
        for (Engine engine : engines.values()) {
            running.addAll(engine.containers());
        }
        return running;
    }

    public List<SourceHealth.Status> health() {
        return health.stream().map(SourceHealth::status).toList();
    }

    @Override
    public void close() {
        for (Engine engine : engines.values()) {
            engine.close();
        }
    }
}
