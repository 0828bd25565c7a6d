package org.slotmeter.cli.files;

import java.io.BufferedWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.explain.Explainer;
import org.slotmeter.advice.explain.Explanation;
import org.slotmeter.cli.options.ApiClient;
import org.slotmeter.htcondor.history.Job;
import org.slotmeter.htcondor.history.JobArchive;
import org.slotmeter.htcondor.history.Slots;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Say what is wrong with jobs' figures and requests, from their event logs and ads.",
        footer = {
            "",
            "  slotmeter explain job.log",
            "  condor_q -long 41.0 | slotmeter explain -",
            "  slotmeter explain job.log <(condor_q -long 41.0) <(condor_status -long)",
            "With --url, a collector's measurements of the same jobs are added."
        })
public final class ExplainCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--json", description = "Print every job as JSON.")
    private boolean json;

    @Option(names = "--all", description = "Print every job, where there are so many that they would be summarised.")
    private boolean all;

    @Option(
            names = "--job",
            paramLabel = "ID",
            description = "Only this job, such as 41.0, or this cluster, such as 41.")
    private @Nullable String only;

    @Mixin
    private ApiClient daemon;

    @Parameters(paramLabel = "FILE", arity = "1..*", description = InputFiles.DESCRIPTION)
    private List<String> files;

    @Override
    public Integer call() {
        return InputFiles.read(files, spec.commandLine().getErr(), this::explain);
    }

    private void explain(JobArchive archive, List<String> unreadable) {
        Slots slots = archive.slots();
        Explainer explainer = new Explainer(slots);
        UnaryOperator<Job> measured = InputFiles.measurements(spec, daemon);
        Consumer<Consumer<Explanation>> jobs = printer -> archive.forEachJob(job -> {
            if (only == null || job.isOrIsIn(only)) {
                printer.accept(explainer.explain(measured.apply(job)));
            }
        });
        // The command line's own writer flushes at every line, which is slow for a million jobs.
        PrintWriter out = new PrintWriter(new BufferedWriter(spec.commandLine().getOut(), 1 << 16));
        if (json) {
            ExplanationJson.print(jobs, archive, unreadable, out);
        } else {
            ExplanationSheet sheet = new ExplanationSheet(out, all);
            jobs.accept(sheet::add);
            sheet.finish(slots);
        }
        out.flush();
    }
}
