package org.slotmeter.htcondor.ads;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;

/**
 * A job, as its ad stood when the run began.
 *
 * @param docker whether HTCondor itself runs it in a container
 * @param transfersFiles whether the starter measures its disk
 * @param earlierUsage figures from earlier runs or from submission, which the slot shows until the first update
 */
public record JobAd(
        @Nullable String id,
        @Nullable String globalId,
        @Nullable String schedd,
        @Nullable String owner,
        @Nullable String group,
        @Nullable String executable,
        @Nullable String batchName,
        @Nullable String dagNode,
        @Nullable Long requestMemoryMib,
        @Nullable Long requestDiskKib,
        boolean memoryRequestFollowsUsage,
        boolean diskRequestFollowsUsage,
        boolean docker,
        boolean transfersFiles,
        ReportedUsage earlierUsage) {

    public static final JobAd NONE = of(ClassAd.EMPTY);

    public static JobAd of(ClassAd ad) {
        Long cluster = ad.number("ClusterId");
        Long process = ad.number("ProcId");
        String globalId = ad.text("GlobalJobId");
        String owner = ad.text("Owner");
        String command = ad.text("OrigCmd") == null ? ad.text("Cmd") : ad.text("OrigCmd");
        String transfer = requireNonNullElse(ad.text("ShouldTransferFiles"), "YES");
        // The starter moves the working directory into scratch exactly when it transfers files.
        boolean transfers = transfer.equalsIgnoreCase("YES")
                || (!transfer.equalsIgnoreCase("NO")
                        && requireNonNullElse(ad.text("Iwd"), "").contains("/dir_"));
        return new JobAd(
                cluster == null || process == null ? null : cluster + "." + process,
                globalId,
                Names.before('#', globalId),
                owner,
                Names.group(ad.text("AccountingGroup"), owner),
                command == null ? null : command.substring(command.lastIndexOf('/') + 1),
                ad.text("JobBatchName"),
                ad.text("DAGNodeName"),
                ad.number("RequestMemory"),
                ad.number("RequestDisk"),
                follows(ad, "RequestMemory", "memoryusage"),
                follows(ad, "RequestDisk", "diskusage"),
                ad.isTrue("WantDocker"),
                transfers,
                ReportedUsage.of(ad));
    }

    private static boolean follows(ClassAd ad, String request, String usage) {
        Expression expression = ad.expression(request);
        return expression != null && ad.namesBehind(expression).contains(usage);
    }
}
