package org.slotmeter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import org.slotmeter.protocol.Release;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.model.Text;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** The entry point. Exit status: 0, 1 failed, 2 wrong usage or unreadable input. */
@Command(
        name = "slotmeter",
        description = "Tells what each HTCondor job really uses, where HTCondor's figure is wrong, and why.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        sortOptions = false,
        subcommands = {
            JobsCommand.class,
            JobCommand.class,
            AlertsCommand.class,
            RunCommand.class,
            ExplainCommand.class,
            AdviseCommand.class,
            ReportCommand.class,
            AgentCommand.class,
            CollectorCommand.class,
            DoctorCommand.class,
            DemoCommand.class
        })
public final class Main {
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"slotmeter " + Release.VERSION};
        }
    }

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8))
                .setParameterExceptionHandler((mistake, arguments) -> refuse(mistake))
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (failure instanceof SlotmeterException known) {
                        command.getErr().println("slotmeter: " + Text.printable(String.valueOf(known.getMessage())));
                        return known.exitStatus();
                    }
                    if (failure instanceof ConfigMistakes mistakes) {
                        mistakes.lines().forEach(mistake -> command.getErr().println("slotmeter: " + mistake));
                        return CommandLine.ExitCode.USAGE;
                    }
                    throw failure;
                });
        requireNonNull(line.getSubcommands().get("run")).setStopAtPositional(true);
        return line;
    }

    private static int refuse(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult() != null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
        } else {
            String problem = Text.printable(String.valueOf(mistake.getMessage()));
            command.getErr()
                    .println("slotmeter: " + problem + " (see '"
                            + command.getCommandSpec().qualifiedName() + " --help')");
        }
        return CommandLine.ExitCode.USAGE;
    }
}
