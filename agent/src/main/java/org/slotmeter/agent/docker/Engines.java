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
import org.slotmeter.agent.work.Source;
import org.slotmeter.agent.work.Sources;

/** The host's container engines. Nothing of docker-java is loaded until one's socket exists. */
public final class Engines implements AutoCloseable {
    public static final List<String> SOCKETS =
            List.of("/run/docker.sock", "/var/run/docker.sock", "/run/podman/podman.sock");
    private static final String UNIX = "unix://";

    private final List<Path> candidates = new ArrayList<>();
    private final Map<Path, Engine> engines = new LinkedHashMap<>();
    private final Sources sources;
    private final Source first;
    private final AtomicBoolean activity = new AtomicBoolean();
    private final Runnable wake;
    private final boolean onlyIfAllowed;

    /**
     * Prepares to look in the usual places.
     *
     * @param dockerHost the variable {@code DOCKER_HOST}, which counts only if it names a Unix socket
     * @param onlyIfAllowed whether a socket that this user may not use is passed over in silence
     * @param wake asks for a tick at once
     */
    public Engines(HostRoot root, @Nullable String dockerHost, boolean onlyIfAllowed, Sources sources, Runnable wake) {
        this.sources = sources;
        this.first = sources.add("docker").setHealth(Source.State.ABSENT, "no engine's socket exists");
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
        return new Engine(socket, engines.isEmpty() ? first : sources.add("docker-" + (engines.size() + 1)), () -> {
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

    @Override
    public void close() {
        for (Engine engine : engines.values()) {
            engine.close();
        }
    }
}
