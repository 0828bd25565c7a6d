package org.slotmeter.cli;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.MeasuredCommand;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.json.Json;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Run a command and measure it, as you would before submitting it.",
        showEndOfOptionsDelimiterInUsageHelp = true)
final class RunCommand implements Callable<Integer> {
    private static final int NOT_EXECUTABLE = 126;
    private static final int NOT_FOUND = 127;
    private static final Map<String, Integer> PASSED_ON = Map.of("HUP", 1, "INT", 2, "USR1", 10, "TERM", 15);

    @Spec
    private CommandSpec spec;

    @Option(names = "--summary", paramLabel = "FILE", description = "Write the final job record here, as JSON.")
    private @Nullable Path summary;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Measure this directory as the command's disk.")
    private @Nullable Path scratch;

    @Parameters(paramLabel = "CMD", arity = "1..*", description = "The command and its arguments.")
    private List<String> command;

    @Override
    public Integer call() {
        PrintWriter err = spec.commandLine().getErr();
        Path scratchDirectory = scratchDirectory();
        writeSummary(""); // Finds out now, not after hours of work, that it cannot be written.
        CompletableFuture<MeasuredCommand> started = new CompletableFuture<>();
        PASSED_ON.forEach(
                (name, number) -> Signals.on(name, () -> started.join().signal(number)));
        try {
            started.complete(MeasuredCommand.start(command.size(), scratchDirectory));
        } catch (IOException failure) {
            err.println(Text.printable("slotmeter: " + command.get(0) + ": " + failure.getMessage()));
            return failure instanceof FileNotFoundException ? NOT_FOUND : NOT_EXECUTABLE;
        }
        MeasuredCommand.Outcome outcome = started.join().await();
        printSummary(outcome.job(), err);
        AdviceSheet.printForRun(outcome.job(), err);
        writeSummary(Json.pretty(outcome.job()) + "\n");
        return outcome.status();
    }

    private @Nullable Path scratchDirectory() {
        try {
            if (scratch != null && !Files.isDirectory(scratch)) {
                throw SlotmeterException.badInput("--scratch " + scratch + ": no such directory");
            }
            return scratch == null ? null : scratch.toRealPath();
        } catch (IOException failure) {
            throw SlotmeterException.badInput("--scratch " + scratch, failure);
        }
    }

    private void writeSummary(String text) {
        try {
            if (summary != null) {
                Files.writeString(summary, text);
            }
        } catch (IOException failure) {
            throw SlotmeterException.badInput("cannot write --summary " + summary, failure);
        }
    }

    private static void printSummary(JobRecord job, PrintWriter err) {
        Memory memory = job.sample().memory();
        Disk disk = job.sample().disk();
        err.println(Text.printable("slotmeter: " + job.identity().name() + " " + JobSheet.state(job)));
        Table table = new Table().indented().rightAligned(1);
        if (memory.peakBytes() == null) {
            table.row("peak memory", null, "it ended before it could be sampled");
        } else {
            table.row("peak memory", Table.size(memory.peakBytes()), JobSheet.spikeWarning(memory));
            table.row("mapped files", Table.size(memory.mappedFileBytes()), "reclaimable, so not in the peak");
        }
        table.row(
                "peak disk",
                Table.size(disk.peakBytes()),
                disk.peakBytes() == null ? "give --scratch DIR to measure it" : "");
        table.print(err);
        if (job.corrections().stream().anyMatch(JobTable::changesADecision)) {
            JobSheet.printCorrections(job, err);
        }
    }
}
