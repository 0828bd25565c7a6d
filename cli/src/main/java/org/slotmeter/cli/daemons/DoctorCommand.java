package org.slotmeter.cli.daemons;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.AgentSettings;
import org.slotmeter.agent.doctor.Check;
import org.slotmeter.agent.doctor.Doctor;
import org.slotmeter.agent.publish.status.AgentStatus;
import org.slotmeter.cli.options.ApiClient;
import org.slotmeter.cli.text.Prose;
import org.slotmeter.daemon.ConfigFiles;
import org.slotmeter.daemon.ConfigMistakes;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.json.Json;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description = "Say what this node lets the agent see, and how to fix what it does not.",
        footer = "%nExit status: 0 if no check fails, 1 if one does, 2 for wrong usage.")
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The agent's configuration. Default: /etc/slotmeter/slotmeter.toml, if there is one.")
    private @Nullable Path config;

    @Option(names = "--strict", description = "Let warnings fail too.")
    private boolean strict;

    @Option(names = "--json", description = "Print the checks as JSON.")
    private boolean json;

    /** The value of {@code --json}. */
    record Answer(Check.Status status, List<Check> checks) {}

    @Override
    public Integer call() {
        List<Check> checks = new ArrayList<>();
        AgentSettings settings = settings(checks);
        checks.addAll(Doctor.examine(
                settings, statusAt(settings.ports().status(), settings.ports().readerTokens())));
        Check.Status worst =
                Collections.max(checks, Comparator.comparing(Check::status)).status();
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(Json.pretty(new Answer(worst, checks)));
        } else {
            checks.forEach(check -> print(check, out));
        }
        return worst == Check.Status.FAIL || (strict && worst == Check.Status.WARN) ? 1 : 0;
    }

    private AgentSettings settings(List<Check> checks) {
        Path file = config != null || !Files.exists(ConfigFiles.USUAL) ? config : ConfigFiles.USUAL;
        try {
            if (file != null) {
                AgentSettings settings = new AgentCommand().load(file);
                checks.add(Check.ok("configuration", file + " is valid."));
                return settings;
            }
            checks.add(Check.ok("configuration", "There is no file, so the defaults apply."));
        } catch (ConfigMistakes | SlotmeterException mistakes) {
            checks.add(Check.fail(
                    "configuration",
                    String.valueOf(mistakes.getMessage()).replace("\n", "; "),
                    "Correct it, then run 'systemctl reload-or-restart slotmeter-agent'."));
        }
        return CommandLine.populateCommand(new AgentCommand()).settings();
    }

    private static @Nullable AgentStatus statusAt(Endpoint port, @Nullable Path tokens) {
        try {
            Endpoint local = port.host().matches("0\\.0\\.0\\.0|::") ? new Endpoint("127.0.0.1", port.port()) : port;
            AgentStatus status = ApiClient.of(local.toString(), tokens).get("/v1/status", AgentStatus.class);
            return "agent".equals(status.role()) ? status : null;
        } catch (SlotmeterException silent) {
            return null;
        }
    }

    private static void print(Check check, PrintWriter out) {
        String start = String.format(Locale.ROOT, "%-5s %-14s ", check.status().label(), check.name());
        String margin = " ".repeat(start.length());
        Prose.print(out, start, margin, check.finding());
        if (check.fix() != null) {
            Prose.print(out, margin, margin, "Fix: " + check.fix());
        }
    }
}
