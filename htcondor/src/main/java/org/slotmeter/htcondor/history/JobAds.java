package org.slotmeter.htcondor.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.Value;

/** What is kept of an ad. Environments, arguments and claim ids may hold credentials, and go no further. */
final class JobAds {
    static final List<String> KEPT = Stream.concat(
                    Retries.ATTRIBUTES.stream(),
                    Stream.of(("globaljobid qdate owner cmd origcmd jobbatchname dagnodename"
                                    + " dagmannodeslog jobuniverse jobstatus condorversion wantdocker wantcontainer shouldtransferfiles"
                                    + " numjobstarts exitcode exitbysignal exitsignal holdreason holdreasoncode holdreasonsubcode"
                                    + " lastholdreason lastholdreasoncode lastholdreasonsubcode memoryusage residentsetsize"
                                    + " residentsetsize_raw proportionalsetsizekb proportionalsetsizekb_raw imagesize imagesize_raw"
                                    + " diskusage diskusage_raw requestmemory requestdisk memoryprovisioned diskprovisioned"
                                    + " remotewallclocktime lastremotewallclocktime remoteusercpu remotesyscpu bytesrecvd"
                                    + " transferinputsizemb requestedcatalogs slotmetersizing")
                            .split(" ")))
            .toList();
    private static final List<String> KEPT_WHILE_WAITING =
            Stream.concat(KEPT.stream(), Stream.of("requirements")).toList();
    private static final Pattern SECRET =
            Pattern.compile("(.*claimid.*|capability|transferkey|_condor_priv.*|env|environment|args|arguments)");
    private static final Pattern JOB_ID = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})");

    /** What a slot's ad calls a job's attribute. The startd's figures are not rounded. */
    private static final Map<String, String> IN_SLOT = Map.of(
            "globaljobid", "globaljobid",
            "memoryusage", "memoryusage",
            "residentsetsize", "residentsetsize",
            "residentsetsize_raw", "residentsetsize",
            "diskusage", "diskusage",
            "diskusage_raw", "diskusage",
            "memoryprovisioned", "memory",
            "diskprovisioned", "disk");

    private JobAds() {}

    static ClassAd essentials(ClassAd job) {
        // A finished job's requirements matter only as a sign that it ran a container.
        boolean matters = State.of(job).waits() || ContainerSigns.inRequirements(job);
        ClassAd kept = job.project(matters ? KEPT_WHILE_WAITING : KEPT);
        return matters ? withoutSecrets(kept) : kept;
    }

    static ClassAd withoutSecrets(ClassAd ad) {
        ClassAd.Builder kept = new ClassAd.Builder();
        for (String name : ad.names()) {
            if (!SECRET.matcher(name).matches()) {
                kept.put(name, requireNonNull(ad.expression(name)));
            }
        }
        return kept.build();
    }

    /** The ad of the job that a slot runs, if the slot has figures for it. */
    static Optional<ClassAd> runningIn(ClassAd slot) {
        Matcher id = JOB_ID.matcher(requireNonNullElse(slot.text("JobId"), ""));
        if (!id.matches()
                || SlotAd.of(slot).keepsCommonFiles()
                || (slot.number("MemoryUsage") == null && slot.number("DiskUsage") == null)) {
            return Optional.empty();
        }
        ClassAd.Builder job = new ClassAd.Builder()
                .put("ClusterId", whole(Long.parseLong(id.group(1))))
                .put("ProcId", whole(Long.parseLong(id.group(2))));
        IN_SLOT.forEach((name, inSlot) -> {
            if (slot.has(inSlot)) {
                job.put(name, new Expression.Literal(slot.evaluate(inSlot, ClassAd.EMPTY)));
            }
        });
        String owner = SlotAd.of(slot).owner();
        if (owner != null) {
            job.put("Owner", new Expression.Literal(new Value.Str(owner)));
        }
        return Optional.of(job.put("JobStatus", whole(2)).build());
    }

    private static Expression whole(long number) {
        return new Expression.Literal(new Value.Int(number));
    }
}
