package org.slotmeter.cli.queries;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.cli.options.ApiClient;
import org.slotmeter.cli.text.Csv;
import org.slotmeter.cli.text.Table;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.json.Json;
import org.slotmeter.protocol.model.UsageReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "report", description = "Sets memory reserved against memory used, for a period, by owner or group.")
public final class ReportCommand implements Runnable {

    @Spec
    private CommandSpec command;

    @Mixin
    private ApiClient api;

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description = "The first day, in UTC, such as 2026-03-01. Default: so that the period is 30 days.")
    private @Nullable LocalDate from;

    @Option(names = "--to", paramLabel = "DATE", description = "The last day, included. Default: today.")
    private @Nullable LocalDate to;

    @Option(names = "--by", paramLabel = "owner|group", description = "Default: owner.")
    private UsageReport.By by = UsageReport.By.OWNER;

    @Option(names = "--csv", description = "Write CSV, with no total row.")
    private boolean csv;

    @Option(names = "--json", description = "Write JSON, as /v1/report does.")
    private boolean json;

    @Override
    public void run() {
        if (csv && json) {
            throw SlotmeterException.badInput("choose one of --csv and --json");
        }
        if (from != null && to != null && from.isAfter(to)) {
            throw SlotmeterException.badInput("--from " + from + " is after --to " + to);
        }
        String query = "/v1/report?by=" + by.label() + "&from=" + Objects.toString(from, "") + "&to="
                + Objects.toString(to, "");
        UsageReport report = api.byDefault(ApiClient.LOCAL_COLLECTOR).get(query, UsageReport.class);
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(Json.pretty(report));
        } else if (csv) {
            writeCsv(report, new Csv(out));
        } else {
            print(report, out);
        }
    }

    private static void writeCsv(UsageReport report, Csv out) {
        out.row(
                "from",
                "to",
                report.by(),
                "runs",
                "job_hours",
                "reserved_gib_hours",
                "used_gib_hours",
                "used_percent",
                "memory_kills",
                "lost_hours",
                "measured_percent");
        for (UsageReport.Row row : report.rows()) {
            out.row(
                    report.from(),
                    report.to(),
                    row.name(),
                    row.runs(),
                    row.jobHours(),
                    row.reservedGibHours(),
                    row.usedGibHours(),
                    row.usedPercent(),
                    row.memoryKills(),
                    row.lostHours(),
                    row.measuredPercent());
        }
    }

    private static void print(UsageReport report, PrintWriter out) {
        String period = report.from() + " to " + report.to() + " (UTC)";
        if (report.rows().isEmpty()) {
            out.println("No job is known to have run from " + period + ".");
            return;
        }
        out.println(period + ": jobs were reported on " + report.daysWithData() + " of " + report.days()
                + (report.days() == 1 ? " day." : " days."));
        out.println();
        Table table = new Table(
                        report.by().name(),
                        "RUNS",
                        "HOURS",
                        "RESERVED GiB-h",
                        "USED GiB-h",
                        "USED",
                        "MEMORY KILLS",
                        "HOURS LOST",
                        "MEASURED")
                .rightAligned(1, 2, 3, 4, 5, 6, 7, 8);
        report.rows().forEach(row -> addRow(table, requireNonNullElse(row.name(), "(none)"), row));
        addRow(table, "(total)", report.total());
        table.print(out);
        List<UsageReport.Row> sized = report.rows().stream()
                .filter(row -> row.sizerSavedGibHours() != 0 || row.sizerRetries() > 0)
                .toList();
        if (!sized.isEmpty()) {
            out.println("\nWhat the sizer saved, in the slots that jobs were really given:\n");
            Table savings = new Table(report.by().name(), "SAVED GiB-h", "RETRIES", "RETRIES GiB-h", "NET GiB-h")
                    .rightAligned(1, 2, 3, 4);
            sized.forEach(row -> addSavings(savings, requireNonNullElse(row.name(), "(none)"), row));
            addSavings(savings, "(total)", report.total());
            savings.print(out);
        }
    }

    private static void addSavings(Table table, String name, UsageReport.Row row) {
        table.row(
                name,
                hours(row.sizerSavedGibHours()),
                row.sizerRetries(),
                hours(row.sizerRetryGibHours()),
                hours(row.sizerNetGibHours()));
    }

    private static void addRow(Table table, String name, UsageReport.Row row) {
        table.row(
                name,
                row.runs(),
                hours(row.jobHours()),
                hours(row.reservedGibHours()),
                hours(row.usedGibHours()),
                percent(row.usedPercent()),
                row.memoryKills(),
                hours(row.lostHours()),
                percent(row.measuredPercent()));
    }

    private static String hours(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }

    private static @Nullable String percent(@Nullable Double value) {
        return value == null ? null : String.format(Locale.ROOT, "%.1f%%", value);
    }
}
