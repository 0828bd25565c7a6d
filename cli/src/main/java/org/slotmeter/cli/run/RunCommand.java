package org.slotmeter.cli.run;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.SlotmeterException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The help for {@code run}, and the words for mistakes in its flags. The launcher itself runs the command. */
@SuppressWarnings("UnusedVariable")
@Command(
        name = "run",
        description = "Run a command and measure it, as you would before submitting it.",
        showEndOfOptionsDelimiterInUsageHelp = true)
public final class RunCommand implements Callable<Integer> {
    @Option(names = "--summary", paramLabel = "FILE", description = "Write the final job record here, as JSON.")
    private @Nullable Path summary;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Measure this directory as the command's disk.")
    private @Nullable Path scratch;

    @Parameters(paramLabel = "CMD", arity = "1..*", description = "The command and its arguments.")
    private List<String> command;

    @Override
    public Integer call() {
        throw SlotmeterException.badInput("'run' works only through bin/slotmeter, with its flags before the command");
    }
}
