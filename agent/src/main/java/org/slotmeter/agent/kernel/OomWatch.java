package org.slotmeter.agent.kernel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.daemon.Lifecycle;

/** Reads a v2 cgroup's events the moment they change: after a kill, the cgroup is often gone by the next tick. */
public final class OomWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OomWatch.class);

    private final Map<WatchKey, Watched> watched = new ConcurrentHashMap<>();
    private final Lifecycle parts = new Lifecycle();
    private @Nullable WatchService service;
    private boolean warned;

    /** One cgroup's place in the watch. */
    public final class Watched implements AutoCloseable {
        private final Cgroup cgroup;
        private final AtomicReference<OomEvents> events = new AtomicReference<>(OomEvents.NONE);
        private @Nullable WatchKey key;

        private Watched(Cgroup cgroup) {
            this.cgroup = cgroup;
        }

        public OomEvents events() {
            return requireNonNull(events.get());
        }

        public void readNow() {
            events.accumulateAndGet(OomEvents.read(cgroup), OomEvents::latest);
        }

        public boolean isNotified() {
            return key != null && cgroup.root().isLive();
        }

        @Override
        public void close() {
            if (key != null && watched.remove(key, this)) {
                key.cancel();
            }
        }
    }

    public Watched add(Cgroup cgroup) {
        Watched entry = new Watched(cgroup);
        try {
            if (cgroup.unified()) {
                entry.key = cgroup.directory().register(service(), StandardWatchEventKinds.ENTRY_MODIFY);
                watched.put(entry.key, entry);
            }
        } catch (NoSuchFileException gone) {
            // The job ended meanwhile.
        } catch (IOException refused) {
            if (!warned) {
                warned = true;
                LOG.warn("cannot watch cgroups, so an out-of-memory kill may be missed: {}", refused.getMessage());
            }
        }
        entry.readNow();
        return entry;
    }

    private WatchService service() throws IOException {
        if (service == null) {
            WatchService created = Path.of("/").getFileSystem().newWatchService();
            service = parts.own(created);
            parts.start("oom-watch", () -> relay(created), Thread::interrupt, Duration.ZERO);
        }
        return service;
    }

    private void relay(WatchService source) {
        try {
            while (true) {
                WatchKey key = source.take();
                key.pollEvents();
                key.reset();
                Watched entry = watched.get(key);
                // Most notices only say that reclaim ran, a hundred times a second for a job that streams files.
                if (entry != null && entry.events().isBehind(entry.cgroup)) {
                    entry.readNow();
                }
            }
        } catch (InterruptedException | ClosedWatchServiceException stopped) {
            // The agent is stopping.
        }
    }

    @Override
    public void close() {
        parts.close();
    }
}
