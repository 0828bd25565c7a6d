package org.slotmeter.htcondor.history;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.Names;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.protocol.model.Identity;

/** The names by which a job can be grouped with others. */
public record Labels(
        @Nullable String owner,
        @Nullable String executable,
        @Nullable String batch,
        @Nullable String dag,
        @Nullable String node,
        String cluster,
        @Nullable String file,
        @Nullable String group) {
    /** DAGMan names a batch after its file and its own cluster. */
    private static final Pattern DAG_BATCH = Pattern.compile("(.+)\\+\\d++");

    private static final Pattern GENERATED_BATCH = Pattern.compile("(ID|CMD|DAG): .*|.+\\+\\d++|\\d++");
    private static final Pattern NODES_LOG = Pattern.compile("(.+)\\.nodes\\.log(\\.gz)?");
    private static final Pattern LOG_SUFFIX = Pattern.compile("(\\.(log|txt|json|xml|ads?|old|gz))++$");

    public static Labels of(Job job) {
        ClassAd ad = job.ad();
        Labels measured =
                job.measured().isEmpty() ? null : of(job.measured().get(0).identity());
        if (measured != null && ad.names().isEmpty()) {
            return measured;
        }
        String batch = ad.text("JobBatchName");
        String dag = null;
        if (job.dagNode() != null) {
            dag = firstGroup(NODES_LOG, baseName(requireNonNullElse(ad.text("DAGManNodesLog"), job.file())));
            dag = dag == null ? dagOfBatch(batch) : dag;
        }
        return new Labels(
                ad.text("Owner"),
                executable(ad),
                chosen(batch),
                dag,
                job.dagNode(),
                Identity.clusterOf(job.id()),
                job.file(),
                Names.group(ad.text("AccountingGroup"), ad.text("Owner")));
    }

    public static Labels of(Identity job) {
        String dag = job.dag() == null ? null : dagOfBatch(job.batchName());
        return new Labels(
                job.owner(),
                job.name(),
                chosen(job.batchName()),
                dag,
                job.dag(),
                Identity.clusterOf(job.id()),
                null,
                job.group());
    }

    /**
     * The DAG file and the node's stem, else a batch name that a person chose, else the executable's name. A log has
     * neither of the last two, so its own name stands in.
     */
    public String name() {
        if (node != null) {
            return (dag == null ? "" : dag + "/") + NameStems.of(node);
        }
        String chosen = batch == null ? executable : batch;
        if (chosen != null) {
            return chosen;
        }
        return file == null
                ? "unnamed"
                : NameStems.of(LOG_SUFFIX.matcher(baseName(file)).replaceFirst(""));
    }

    static @Nullable String executable(ClassAd ad) {
        String command = ad.text(ad.has("OrigCmd") ? "OrigCmd" : "Cmd");
        return command == null ? null : baseName(command);
    }

    private static @Nullable String dagOfBatch(@Nullable String batch) {
        String file = batch == null ? null : firstGroup(DAG_BATCH, batch);
        return file == null ? chosen(batch) : baseName(file);
    }

    private static @Nullable String chosen(@Nullable String batch) {
        return batch == null || GENERATED_BATCH.matcher(batch).matches() ? null : batch;
    }

    private static @Nullable String firstGroup(Pattern pattern, String text) {
        Matcher match = pattern.matcher(text);
        return match.matches() ? match.group(1) : null;
    }

    private static String baseName(String path) {
        return path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
    }
}
