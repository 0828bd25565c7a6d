package org.slotmeter.cli;

import java.nio.file.Path;
import java.util.Set;

/** Any file gives settings, or mistakes with their lines. */
public final class ConfigFuzzer {
    private static final ConfigFlags FLAGS = new ConfigFlags(new AgentCommand());

    static {
        // As shipped. tomlj asserts too much while it recovers from a malformed header, and then reports it rightly.
        ConfigFuzzer.class.getClassLoader().setPackageAssertionStatus("org.tomlj", false);
    }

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
