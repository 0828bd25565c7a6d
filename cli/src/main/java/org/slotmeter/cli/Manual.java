package org.slotmeter.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.StringJoiner;
import org.slotmeter.protocol.Release;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Writes a man page for each command, and the shell completion, under a {@code share} directory. */
final class Manual {
    private Manual() {}

    public static void main(String[] arguments) throws IOException {
        Path share = Path.of(arguments[0]);
        CommandLine program = Main.commandLine("");
        Path completions = Files.createDirectories(share.resolve("bash-completion/completions"));
        Files.writeString(
                completions.resolve("slotmeter"),
                AutoComplete.bash("slotmeter", program).replaceFirst("#!.*\n", ""));
        writePages(program, share);
    }

    private static void writePages(CommandLine command, Path share) throws IOException {
        Files.writeString(
                share.resolve("man/man1/" + command.getCommandSpec().qualifiedName("-") + ".1"), page(command));
        for (CommandLine inner : command.getSubcommands().values()) {
            writePages(inner, share);
        }
    }

    private static String page(CommandLine command) {
        CommandSpec spec = command.getCommandSpec();
        String name = spec.qualifiedName("-");
        StringJoiner page = new StringJoiner("\n", "", "\n");
        page.add(".TH " + name.toUpperCase(Locale.ROOT) + " 1 \"\" \"slotmeter " + Release.VERSION + "\"")
                .add(".ad l")
                .add(".nh");
        page.add(".SH NAME").add(name + " \\- " + escaped(spec.usageMessage().description()));
        page.add(".SH SYNOPSIS")
                .add(escaped(command.getHelp().synopsis(0).strip().replaceAll("\\s+", " ")));
        if (!spec.subcommands().isEmpty()) {
            page.add(".SH COMMANDS");
            spec.subcommands()
                    .forEach((word, each) -> page.add(".TP")
                            .add(".BR " + (name + "-" + word).replace("-", "\\-") + " (1)")
                            .add(escaped(each.getCommandSpec().usageMessage().description())));
        }
        page.add(".SH OPTIONS");
        spec.positionalParameters()
                .forEach(parameter -> page.add(".TP")
                        .add(".I " + escaped(parameter.paramLabel()))
                        .add(escaped(parameter.description())));
        spec.options()
                .forEach(option -> page.add(".TP")
                        .add("\\fB" + escaped(String.join(", ", option.names())) + "\\fR"
                                + (option.arity().max() > 0 ? " \\fI" + escaped(option.paramLabel()) + "\\fR" : ""))
                        .add(escaped(option.description())));
        page.add(".SH EXIT STATUS")
                .add(
                        spec.name().equals("run")
                                ? "That of the command."
                                : "0 on success, 1 on failure, 2 for wrong usage or unreadable input.");
        page.add(".SH FILES")
                .add(".TP")
                .add(".I /etc/slotmeter/slotmeter.toml")
                .add("The daemons' settings, with conf.d beside it.");
        page.add(".TP").add(".I /usr/share/doc/slotmeter/docs").add("The manual.");
        return page.toString();
    }

    /** A line that starts with a dot or a quote would be a request to the formatter. */
    private static String escaped(String... lines) {
        return "\\&" + String.join(" ", lines).replace("\\", "\\e").replace("-", "\\-");
    }
}
