package org.slotmeter.cli.daemons;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotmeter.cli.options.Converters;
import org.slotmeter.daemon.ConfigFiles;
import org.slotmeter.daemon.Service;
import org.slotmeter.protocol.model.Text;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/**
 * A command that runs until it is stopped, with settings from files and flags.
 *
 * @param <S> its settings, which are equal when nothing has changed
 */
abstract class DaemonCommand<S> implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            order = 0,
            description =
                    "Read this TOML file, then conf.d/*.toml beside it. Each flag below is a key there, and overrides it.")
    private @Nullable Path config;

    @Option(
            names = "--check-config",
            order = 1,
            description =
                    "Report every mistake in the settings, and start nothing. Without --config, it checks /etc/slotmeter/slotmeter.toml.")
    private boolean check;

    /** One with no flag set. */
    abstract DaemonCommand<S> blank();

    /** Throws {@link SlotmeterException} if they do not fit together. */
    abstract S settings();

    /** What is valid but unwise in the settings. */
    @Nullable
    String warning(S settings) {
        return null;
    }

    abstract Service.Running start(S settings);

    @Override
    public Integer call() {
        Path file = config == null && check ? ConfigFiles.USUAL : config;
        ParseResult given = spec.commandLine().getParseResult();
        if (check) {
            String warning = warning(load(file, given));
            if (warning != null) {
                spec.commandLine().getErr().println("slotmeter: warning: " + warning);
            }
            spec.commandLine()
                    .getOut()
                    .println(Text.printable(file + ": the " + spec.name() + "'s settings are valid."));
            return 0;
        }
        return new Service<>(() -> load(file, given), this::start).run();
    }

    PrintWriter out() {
        return spec.commandLine().getOut();
    }

    /** The settings in a file alone. */
    S load(Path file) {
        return load(file, new CommandLine(blank()).parseArgs());
    }

    S load(@Nullable Path file, ParseResult given) {
        if (file == null) {
            return settings();
        }
        Set<String> overridden = given.matchedOptions().stream()
                .map(option -> option.longestName().substring(2))
                .collect(Collectors.toSet());
        List<String> flags = new ArrayList<>(
                new ConfigFlags(blank()).of(new ConfigFiles(given.commandSpec().name()).read(file), overridden));
        for (OptionSpec option : given.matchedOptionsSet()) {
            option.originalStringValues().forEach(value -> flags.add(option.longestName() + "=" + value));
            if (option.originalStringValues().isEmpty()) {
                flags.add(option.longestName());
            }
        }
        DaemonCommand<S> configured = blank();
        Converters.addTo(new CommandLine(configured)).parseArgs(flags.toArray(String[]::new));
        return configured.settings();
    }
}
