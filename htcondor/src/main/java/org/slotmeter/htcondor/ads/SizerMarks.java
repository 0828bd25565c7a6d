package org.slotmeter.htcondor.ads;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.Value;
import org.slotmeter.htcondor.history.Resource;

/** The attributes that the sizer leaves in a job's ad. */
public final class SizerMarks {
    /** An owner sets it to false to opt out. */
    public static final String CONSENT = "SlotmeterSize";

    /** A sentence for the job's owner. */
    public static final String NOTE = "SlotmeterSizing";

    /** In MiB: the first request, and those that follow each restart. It is there even if it was only suggested. */
    public static final String LADDER = "SlotmeterMemoryLadder";

    /** What {@code RequestMemory} refers to, for as long as the sizer's value is in force. */
    public static final String MEMORY = "SlotmeterRequestMemory";

    public static final String DISK = "SlotmeterRequestDisk";
    public static final String OWNERS_MEMORY = "SlotmeterOriginalRequestMemory";
    public static final String OWNERS_DISK = "SlotmeterOriginalRequestDisk";

    /** How the hold reason of a job begins once the sizer will raise it no further. */
    public static final String GAVE_UP = "slotmeter sizer: ";

    private SizerMarks() {}

    /** Empty if the job has none. Its owner can write anything there, so it may be nonsense. */
    public static List<Long> ladder(ClassAd job) {
        return job.evaluate(LADDER, ClassAd.EMPTY) instanceof Value.Items rungs
                ? rungs.values().stream()
                        .flatMap(rung -> Stream.ofNullable(rung.asNumber()))
                        .map(Double::longValue)
                        .toList()
                : List.of();
    }

    /** Whether the job was sized, and its owner has since set another request for memory. */
    public static boolean wasReplaced(ClassAd job) {
        return job.number(MEMORY) != null && !isInForce(job, Resource.MEMORY);
    }

    /** Whether the job's request for this resource is the sizer's, and its owner has not replaced it since. */
    public static boolean isInForce(ClassAd job, Resource resource) {
        Expression request = job.expression("Request" + resource.attribute);
        return request != null
                && !(request instanceof Expression.Literal)
                && job.namesBehind(request)
                        .contains((resource == Resource.MEMORY ? MEMORY : DISK).toLowerCase(Locale.ROOT));
    }
}
