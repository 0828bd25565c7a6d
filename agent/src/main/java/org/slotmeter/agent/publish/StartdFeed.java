package org.slotmeter.agent.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.correct.Excess;
import org.slotmeter.agent.correct.Report;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.Identity;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/**
 * Keeps the file of per-slot ads that STARTD_CRON reads. Only the startd's own word selects a slot, and every value is
 * a number or a sentence made here, so nothing that a job writes can reach another slot or add an attribute.
 */
public final class StartdFeed implements AutoCloseable {
    private static final Pattern SLOT = Pattern.compile("[A-Za-z][\\w.-]{0,99}");
    private static final Pattern JOB_ID = Pattern.compile("\\d{1,12}\\.\\d{1,12}");
    private static final Pattern GLOBAL_ID = Pattern.compile("[\\w.@#:/+-]{1,400}");

    private final LatestFile file;

    /** The latest report of each slot's latest job. */
    private final Map<String, Report> slots = new TreeMap<>();

    /** The starter copies the slot's figures only every few minutes, so an excess is remembered for the audit. */
    private final Map<String, Excess> lastExcess = new HashMap<>();

    public StartdFeed(Path path) {
        file = new LatestFile(path, true);
    }

    public void post(List<Report> reports, List<Alert> firing) {
        for (Report report : reports) {
            Identity id = report.record().identity();
            if (id.verified()
                    && id.slot() != null
                    && SLOT.matcher(id.slot()).matches()
                    && JOB_ID.matcher(id.id()).matches()) {
                // A job's last report can come after its successor's first.
                slots.merge(
                        id.slot(),
                        report,
                        (held, next) -> next.record().ending() == null
                                        || next.record()
                                                .key()
                                                .equals(held.record().key())
                                ? next
                                : held);
            }
            if (report.record().ending() != null) {
                lastExcess.remove(report.record().key());
            }
        }
        if (!slots.isEmpty()) {
            StringBuilder text = new StringBuilder();
            slots.forEach((slot, report) -> text.append(ad(slot, report, firing))
                    .append("- ")
                    .append(slot)
                    .append('\n'));
            file.replace(() -> text.toString().getBytes(UTF_8));
        }
    }

    private String ad(String slot, Report report, List<Alert> firing) {
        JobRecord job = report.record();
        if (job.ending() != null) {
            return "SlotMergeConstraint = false\n"; // The startd keeps an ad until another takes its place.
        }
        List<String> kinds = firing.stream()
                .filter(alert -> job.key().equals(alert.job()))
                .map(Alert::kind)
                .distinct()
                .sorted()
                .toList();
        Sample sample = job.sample();
        Excess excess = Excess.of(report, kinds.contains("thrashing"));
        Excess audited = excess == null ? lastExcess.get(job.key()) : excess;
        if (excess != null) {
            lastExcess.put(job.key(), excess);
        }
        Map<String, @Nullable Object> attributes = new LinkedHashMap<>();
        attributes.put("SlotMergeConstraint", constraint(slot, job.identity()));
        attributes.put("SlotmeterMeasuredAt", sample.measuredAt().getEpochSecond());
        attributes.put("SlotmeterFreshUsage", sample.memory().usedBytes() == null ? 0 : 1);
        attributes.put("SlotmeterMemoryUsage", inUnits(sample.memory().peakBytes(), MIB));
        attributes.put("SlotmeterDiskUsage", inUnits(sample.disk().peakBytes(), KIB));
        attributes.put("SlotmeterCurrentMemory", inUnits(sample.memory().usedBytes(), MIB));
        attributes.put("SlotmeterCurrentDisk", inUnits(sample.disk().usedBytes(), KIB));
        attributes.put("SlotmeterAlerts", quoted(String.join(",", kinds)));
        attributes.put("SlotmeterAlertsUsage", quoted(String.join(",", kinds)));
        attributes.put("SlotmeterHoldSubcode", excess == null ? 0 : excess.subcode());
        attributes.put("SlotmeterHoldReason", quoted(excess == null ? "" : excess.reason()));
        attributes.put("SlotmeterWouldHoldUsage", audited == null ? null : quoted(audited.reason()));
        StringBuilder ad = new StringBuilder();
        attributes.forEach((name, value) -> ad.append(name)
                .append(" = ")
                .append(value == null ? "undefined" : value)
                .append('\n'));
        return ad.toString();
    }

    private static String constraint(String slot, Identity id) {
        String job = id.globalId() != null && GLOBAL_ID.matcher(id.globalId()).matches()
                ? "TARGET.GlobalJobId =?= " + quoted(id.globalId())
                : "TARGET.JobId =?= " + quoted(id.id());
        return job + " && splitSlotName(TARGET.Name)[0] =?= " + quoted(slot);
    }

    private static @Nullable Long inUnits(@Nullable Long bytes, long unit) {
        return bytes == null ? null : Sizes.roundUp(bytes, unit) / unit;
    }

    private static String quoted(String text) {
        return '"' + text + '"';
    }

    @Override
    public void close() {
        file.close();
    }
}
