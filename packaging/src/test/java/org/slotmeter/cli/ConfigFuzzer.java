package org.slotmeter.cli;

import java.nio.file.Path;
import java.util.Set;

/** Any file gives settings, or mistakes with their lines. */
public final class ConfigFuzzer {
    private static final ConfigFlags FLAGS = new ConfigFlags(new AgentCommand());

    private ConfigFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        ConfigFiles files = new ConfigFiles("agent");
        files.parse(Path.of("/nonexistent/slotmeter.toml"), input);
        try {
            FLAGS.of(files, Set.of());
        } catch (ConfigMistakes refused) {
            // The only way in which it may fail.
        }
    }
}
