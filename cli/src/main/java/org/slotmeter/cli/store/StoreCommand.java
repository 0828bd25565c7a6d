package org.slotmeter.cli.store;

import java.nio.file.Path;
import org.slotmeter.cli.text.Prose;
import org.slotmeter.collector.store.Erasure;
import org.slotmeter.collector.store.Store;
import org.slotmeter.collector.store.StoreCheck;
import org.slotmeter.collector.store.StoreCopy;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.json.Json;
import org.slotmeter.protocol.model.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "store",
        description = "Back up, restore, check or copy a collector's store, or erase an owner from it.",
        synopsisSubcommandLabel = "COMMAND")
public final class StoreCommand {
    private static final String REPLACE = "Overwrite a store that holds data.";

    @Spec
    private CommandSpec spec;

    @Command(
            description =
                    "Write the store to a private file, while its collectors run. An earlier backup there is replaced.")
    void backup(
            @Mixin StoreOption store,
            @Parameters(paramLabel = "FILE", description = "The backup to write.") Path file) {
        say("Backed up " + Prose.count(StoreCopy.backUp(store.location(), file), "run") + " to " + file + ".");
    }

    @Command(description = "Make the store what it was at a backup. Its collectors must be stopped.")
    void restore(
            @Mixin StoreOption store,
            @Option(names = "--replace", description = REPLACE) boolean replace,
            @Parameters(paramLabel = "FILE", description = "The backup to read.") Path file) {
        say("Restored " + Prose.count(StoreCopy.copy(file.toString(), store.location(), replace), "run") + " from "
                + file + ".");
    }

    @Command(description = "Copy the store to another, in SQLite or PostgreSQL.")
    void copy(
            @Mixin StoreOption store,
            @Option(names = "--replace", description = REPLACE) boolean replace,
            @Parameters(paramLabel = "DESTINATION", description = "An SQLite file, or a PostgreSQL JDBC URL.")
                    String destination) {
        say("Copied " + Prose.count(StoreCopy.copy(store.location(), destination, replace), "run") + ".");
    }

    @Command(description = "Read all of a store or a backup, and exit with 1 if any of it is damaged.")
    int check(@Mixin StoreOption store, @Option(names = "--json", description = "Print JSON.") boolean json) {
        StoreCheck.Result result = StoreCheck.of(store.location());
        if (json) {
            spec.commandLine().getOut().println(Json.pretty(result));
        } else if (result.problems().isEmpty()) {
            say(result.store() + " is sound. It has schema version " + result.schemaVersion() + ", "
                    + Prose.count(result.jobs(), "run") + " and " + Prose.count(result.nodes(), "node") + ".");
        } else {
            say(result.store() + " is damaged:");
            result.problems().forEach(problem -> say("  " + problem));
        }
        return result.problems().isEmpty() ? 0 : 1;
    }

    @Command(description = "Remove one owner's runs, series, totals, alerts and mail records for good.")
    void erase(
            @Mixin StoreOption option,
            @Option(names = "--yes", description = "Do it. Without this, only say what would go.") boolean confirmed,
            @Parameters(paramLabel = "OWNER", description = "The owner's exact name.") String owner) {
        if (owner.isBlank()) {
            throw SlotmeterException.badInput("name the owner to erase");
        }
        try (Store store = option.open()) {
            Erasure.Extent extent = confirmed
                    ? store.erasure(owner).run()
                    : store.erasure(owner).extent();
            String what = Prose.count(extent.runs(), "run") + " of " + owner + ", and the totals of "
                    + Prose.count(extent.days(), "day");
            say(confirmed ? "Erased " + what + "." : "This would erase " + what + ". Add --yes to do it.");
            if (extent.runningJobs() > 0) {
                say("Still running: " + Prose.count(extent.runningJobs(), "job")
                        + ". Agents will report them again, so erase once more when they have ended.");
            }
        }
    }

    private void say(String line) {
        spec.commandLine().getOut().println(Text.printable(line));
    }
}
