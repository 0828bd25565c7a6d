package org.slotmeter.sizer;

import static org.slotmeter.htcondor.ads.SizerMarks.CONSENT;
import static org.slotmeter.htcondor.ads.SizerMarks.DISK;
import static org.slotmeter.htcondor.ads.SizerMarks.LADDER;
import static org.slotmeter.htcondor.ads.SizerMarks.MEMORY;
import static org.slotmeter.htcondor.ads.SizerMarks.NOTE;
import static org.slotmeter.htcondor.ads.SizerMarks.OWNERS_DISK;
import static org.slotmeter.htcondor.ads.SizerMarks.OWNERS_MEMORY;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;

/**
 * What is written into a job's ad, by the transform and by edits alike. Each value is ClassAd text: a number, or in the
 * transform a macro that holds one.
 *
 * <p>The request is an expression that takes the next rung after any restart, so a job climbs with no help from the
 * sizer, whatever stopped it. From 25.2 the schedd requeues such a job at once. Otherwise the job is held, and its
 * {@code PeriodicRelease} frees it.
 *
 * @param rungs separated by commas
 * @param sizedAt a slot that was cut before this time was cut for some other request
 */
record SizedAd(String ownersMemory, String first, String rungs, String sizedAt, String runs) {
    private static final String EARLIER_RUNS = "SlotmeterEarlierRuns";
    private static final String FIRST_DISK = "SlotmeterFirstDisk";
    private static final String SIZED_AT = "SlotmeterSizedAt";
    private static final String WAS_LOWERED = "SlotmeterLastRunLowered";
    private static final String ON_EVICT = "TransformOnEvict";
    private static final String ON_EVICT_BODY = "TransformBody_RequestMemory";

    /**
     * The schedd reuses a claim at its old size, so a job that took one would free nothing. Asking such a slot for more than
     * it has makes the schedd give it up. The job's own slot is newer, so it is never refused, however large it was cut.
     */
    private static final String IN_AN_OLD_LARGE_SLOT =
            "(NumShadowStarts is undefined && TARGET.DynamicSlot && TARGET.EnteredCurrentState < " + SIZED_AT
                    + " && TARGET.Memory > quantize(" + LADDER + "[0], 128)) is true";

    private static final String LAST_RUNG = LADDER + "[NumShadowStarts - 1]";

    /** HTCondor's default request follows the job's usage, so with {@code followsUsage} a rung is only a floor under it. */
    Map<String, String> memory(boolean followsUsage) {
        String rung = LADDER + "[min({" + EARLIER_RUNS + ", size(" + LADDER + ") - 1})]";
        Map<String, String> ad = new LinkedHashMap<>();
        ad.put(OWNERS_MEMORY, ownersMemory);
        ad.put(LADDER, "{" + rungs + "}");
        ad.put(SIZED_AT, sizedAt);
        ad.put(EARLIER_RUNS, "max({0, (NumShadowStarts ?: 0) - (JobStatus == 1 || JobStatus == 5 ? 0 : 1)})");
        ad.put(
                MEMORY,
                followsUsage
                        ? "max({" + rung + ", " + OWNERS_MEMORY + "})"
                        : IN_AN_OLD_LARGE_SLOT + " ? TARGET.Memory + 1 : " + rung);
        ad.put(
                WAS_LOWERED,
                "(NumShadowStarts == 1 && " + FIRST_DISK + " < " + OWNERS_DISK + ") is true || (" + LAST_RUNG + " < "
                        + OWNERS_MEMORY + ") is true");
        // A site's own policy says nothing of why it held a job, so the job's figures must.
        ad.put(
                "PeriodicRelease",
                WAS_LOWERED + " && (" + forSize("Hold")
                        + " || member(HoldReasonCode, {21, 26}) && (MemoryUsage >= 0.9 * " + LAST_RUNG
                        + " || DiskUsage >= " + FIRST_DISK + ")) is true");
        // A program that fits itself to its slot, as a JVM does, is never stopped: it fails by itself.
        ad.put("OnExitRemove", "(" + WAS_LOWERED + " && (ExitBySignal || ExitCode != 0)) isnt true");
        ad.put(ON_EVICT, "\"RequestMemory\"");
        // The schedd requeues a job only if the text of a request changes. The macro is in two parts so that it is kept
        // until then.
        ad.put(
                ON_EVICT_BODY,
                "strcat(\"REQUIREMENTS RequestMemory == " + MEMORY + " && " + WAS_LOWERED + " && (" + forSize("Vacate")
                        + ")\036SET RequestMemory " + MEMORY + " + 0 * $\", \"(MY.NumShadowStarts)\")");
        ad.put("RequestMemory", MEMORY);
        return ad;
    }

    private static String forSize(String reason) {
        return reason + "ReasonCode == 34 || " + reason + "ReasonCode == 21 && member(" + reason
                + "ReasonSubCode, {102, 104})";
    }

    static Map<String, String> disk(String ownersDisk, String firstDisk) {
        Map<String, String> ad = new LinkedHashMap<>();
        ad.put(OWNERS_DISK, ownersDisk);
        ad.put(FIRST_DISK, firstDisk);
        ad.put(
                DISK,
                EARLIER_RUNS + " == 0 || " + FIRST_DISK + " > " + OWNERS_DISK + " ? " + FIRST_DISK + " : "
                        + OWNERS_DISK);
        ad.put("RequestDisk", DISK);
        return ad;
    }

    static @Nullable Long firstDisk(ClassAd job) {
        return job.number(FIRST_DISK);
    }

    /** Puts back a request for disk alone. */
    static Map<String, String> undoDisk(String ownersDisk) {
        return undone(List.of(OWNERS_DISK, FIRST_DISK, DISK), "RequestDisk", ownersDisk);
    }

    static Map<String, String> undoMemory(String ownersMemory) {
        Map<String, String> ad = undone(
                List.of(OWNERS_MEMORY, LADDER, SIZED_AT, MEMORY, WAS_LOWERED, ON_EVICT, ON_EVICT_BODY, NOTE),
                "RequestMemory",
                ownersMemory);
        ad.put("PeriodicRelease", "false");
        ad.put("OnExitRemove", "true");
        return ad;
    }

    private static Map<String, String> undone(List<String> marks, String request, String original) {
        Map<String, String> ad = new LinkedHashMap<>();
        marks.forEach(mark -> ad.put(mark, "undefined"));
        ad.put(request, original);
        return ad;
    }

    /**
     * The sentence for the job's owner, as a ClassAd string.
     *
     * @param diskChange null if the request for disk stays
     */
    String note(boolean applied, @Nullable String diskChange) {
        return note((applied ? "slotmeter set" : "slotmeter would set") + " request_memory to " + first + "MB ("
                + ownersMemory + "MB was asked for)"
                + (diskChange == null ? "" : " and request_disk to " + diskChange) + ", going by " + runs
                + " runs of jobs like this."
                + (applied ? " A job that outgrows that is given more, and starts again." : ""));
    }

    static String note(String change) {
        return "\"" + change + " To opt out, put MY." + CONSENT + " = false in the submit file.\"";
    }

    static String diskChange(String ownersDisk, String firstDisk) {
        return firstDisk + "KB (" + ownersDisk + "KB was asked for)";
    }
}
