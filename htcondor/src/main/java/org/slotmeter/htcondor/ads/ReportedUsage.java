package org.slotmeter.htcondor.ads;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;

/** HTCondor's figures as they stand in an ad: unchecked, and in its own units. */
public record ReportedUsage(
        @Nullable Long memoryUsageMib,
        @Nullable Long residentKib,
        @Nullable Long imageSizeKib,
        @Nullable Long diskUsageKib) {
    public static final ReportedUsage NONE = new ReportedUsage(null, null, null, null);

    static ReportedUsage of(ClassAd ad) {
        return new ReportedUsage(
                ad.number("MemoryUsage"), ad.number("ResidentSetSize"), ad.number("ImageSize"), ad.number("DiskUsage"));
    }

    /** These figures, brought up to date by a run's last ad. Its {@code ImageSize} means something else. */
    public ReportedUsage finishedAs(ReportedUsage last) {
        boolean hasMemory = last.memoryUsageMib != null;
        return new ReportedUsage(
                hasMemory ? last.memoryUsageMib : memoryUsageMib,
                hasMemory ? last.residentKib : residentKib,
                imageSizeKib,
                last.diskUsageKib == null ? diskUsageKib : last.diskUsageKib);
    }
}
