package org.slotmeter.htcondor.accounting;

import java.util.EnumMap;
import java.util.Map;
import org.slotmeter.protocol.model.Cause;

/** The ways in which HTCondor has computed {@code ResidentSetSize}, and so {@code MemoryUsage}. */
public enum Formula {
    /** RSS summed over the processes. */
    SUMMED_RSS,
    /** Everything charged to the cgroup. */
    WHOLE_CHARGE,
    /** The charge less the pages that are next to be reclaimed or swapped. */
    ACTIVE_CHARGE,
    ANONYMOUS_AND_SHARED,
    ANONYMOUS,
    /** No figure at all. */
    NOTHING;

    public long value(Footprint job) {
        Charge charge = job.tracked();
        long wholeCharge = charge.used() - charge.swap() + charge.cache();
        return switch (this) {
            case SUMMED_RSS -> job.rssPrivate() + job.rssFile();
            case WHOLE_CHARGE -> wholeCharge;
            case ACTIVE_CHARGE -> Math.max(0, wholeCharge - charge.inactiveFile() - charge.inactiveAnonymous());
            case ANONYMOUS_AND_SHARED -> charge.anonymous() + charge.shared();
            case ANONYMOUS -> charge.anonymous();
            case NOTHING -> 0;
        };
    }

    /** What this formula counts that the job does not need, by cause. */
    public Map<Cause, Long> overcounted(Footprint job) {
        Charge charge = job.tracked();
        Map<Cause, Long> causes = new EnumMap<>(Cause.class);
        switch (this) {
            case SUMMED_RSS -> {
                long files = Math.min(job.mappedFile(), job.rssFile());
                long repeated = Math.max(0, job.rssPrivate() - charge.anonymous() - charge.shared());
                causes.put(Cause.SHARED_PAGES, repeated + job.rssFile() - files);
                causes.put(Cause.PAGE_CACHE, files);
            }
            case WHOLE_CHARGE -> causes.put(Cause.PAGE_CACHE, charge.cache());
            case ACTIVE_CHARGE -> causes.put(Cause.PAGE_CACHE, Math.max(0, charge.cache() - charge.inactiveFile()));
            default -> {}
        }
        return causes;
    }

    /** What the job needs that this formula leaves out, by cause. */
    public Map<Cause, Long> missed(Footprint job) {
        Charge charge = job.tracked();
        Map<Cause, Long> causes = new EnumMap<>(Cause.class);
        causes.put(Cause.CONTAINER_OUTSIDE_JOB, job.outside().used());
        causes.put(Cause.SWAP_MISSED, charge.swap());
        switch (this) {
            case SUMMED_RSS ->
                causes.put(
                        Cause.SHARED_MEMORY_MISSED,
                        Math.max(0, charge.anonymous() + charge.shared() - job.rssPrivate()));
            case ANONYMOUS -> causes.put(Cause.SHARED_MEMORY_MISSED, charge.shared());
            case ACTIVE_CHARGE -> causes.put(Cause.NOT_MEASURED, charge.inactiveAnonymous());
            case NOTHING -> causes.put(Cause.NOT_MEASURED, charge.used() - charge.swap());
            default -> {}
        }
        if (this != WHOLE_CHARGE && this != ACTIVE_CHARGE && this != NOTHING) {
            causes.put(Cause.NOT_MEASURED, charge.kernel());
        }
        causes.merge(Cause.NOT_MEASURED, job.beside().used(), Long::sum);
        return causes;
    }
}
