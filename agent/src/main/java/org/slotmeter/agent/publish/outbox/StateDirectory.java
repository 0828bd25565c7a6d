package org.slotmeter.agent.publish.outbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.daemon.PathLock;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.StateHome;

/** A directory that one agent has to itself for as long as it runs. */
record StateDirectory(Path path, PathLock lock) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);
    private static final int MAX_AGENTS = 64;

    /** Claims the directory that the user named. It is made if its parent exists. */
    static StateDirectory claim(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectory(path, privately());
            }
            return tryClaim(path)
                    .orElseThrow(() ->
                            SlotmeterException.failed("the state directory " + path + " is in use by another agent"));
        } catch (IOException e) {
            throw SlotmeterException.badInput("cannot use the state directory " + path, e);
        }
    }

    /** Claims the first default that no other agent holds; empty if this user can write to none. */
    static Optional<StateDirectory> claimDefault(Map<String, String> environment, String host, String instance) {
        List<Path> candidates = new ArrayList<>();
        StateHome.ofService(environment).ifPresent(candidates::add);
        // Workers often share their home directories, hence the host in the name.
        String name = ("agent-" + host + "-" + instance).replaceAll("[^\\w.-]", "_");
        StateHome.ofUser(environment)
                .ifPresent(base -> IntStream.rangeClosed(1, MAX_AGENTS)
                        .forEach(n -> candidates.add(base.resolve(n == 1 ? name : name + "." + n))));
        for (Path candidate : candidates) {
            try {
                Optional<StateDirectory> claimed = tryClaim(Files.createDirectories(candidate, privately()));
                if (claimed.isPresent()) {
                    return claimed;
                }
            } catch (IOException e) {
                LOG.debug("Cannot keep state in {}: {}", candidate, SlotmeterException.reason(e));
            }
        }
        return Optional.empty();
    }

    private static FileAttribute<?> privately() {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    }

    private static Optional<StateDirectory> tryClaim(Path path) throws IOException {
        return PathLock.tryTake(path.resolve("agent.lock")).map(lock -> new StateDirectory(path, lock));
    }

    /** Makes it again if it has been removed. Throws if another agent has taken its place. */
    void keep() throws IOException {
        if (!Files.isDirectory(path)) {
            Files.createDirectory(path, privately());
        }
        if (!lock.renew()) {
            throw new IOException("another agent has taken it");
        }
    }

    @Override
    public void close() {
        lock.close();
    }
}
