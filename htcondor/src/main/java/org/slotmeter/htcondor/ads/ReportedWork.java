package org.slotmeter.htcondor.ads;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;

/**
 * HTCondor's figures for processor time and I/O, as they stand in an ad. A slot's has only the first.
 *
 * @param cores {@code CpusUsage}
 */
public record ReportedWork(
        @Nullable Double cores,
        @Nullable Double userSeconds,
        @Nullable Double systemSeconds,
        @Nullable Long readKib,
        @Nullable Long writtenKib) {
    public static final ReportedWork NONE = new ReportedWork(null, null, null, null, null);

    static ReportedWork of(ClassAd ad) {
        return new ReportedWork(
                ad.real("CpusUsage"),
                ad.real("RemoteUserCpu"),
                ad.real("RemoteSysCpu"),
                ad.number("BlockReadKbytes"),
                ad.number("BlockWriteKbytes"));
    }
}
