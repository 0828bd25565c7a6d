package org.slotmeter.protocol;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Where a daemon keeps its state when it is not told. */
public final class StateHome {
    private StateHome() {}

    /** The directory that systemd made for this service. */
    public static Optional<Path> ofService(Map<String, String> environment) {
        return absolute(environment.getOrDefault("STATE_DIRECTORY", "").split(":", -1)[0]);
    }

    /** Usually {@code ~/.local/state/slotmeter}. It may not exist yet. */
    public static Optional<Path> ofUser(Map<String, String> environment) {
        return absolute(environment.getOrDefault("XDG_STATE_HOME", ""))
                .or(() -> absolute(environment.getOrDefault("HOME", System.getProperty("user.home")) + "/.local/state"))
                .map(base -> base.resolve("slotmeter"));
    }

    private static Optional<Path> absolute(String path) {
        return path.startsWith("/") ? Optional.of(Path.of(path)) : Optional.empty();
    }
}
