package org.slotmeter.agent.discover;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.JobAd;
import org.slotmeter.htcondor.classad.LongAds;

/**
 * A process to measure as a job.
 *
 * @param scratch the directory that counts as its disk
 * @param ownChild whether this process started it and adopts its orphans
 * @param ad what it would request, were it HTCondor's
 */
public record Watch(int pid, @Nullable Path scratch, boolean ownChild, JobAd ad) {
    public static Watch of(int pid) {
        return new Watch(pid, null, false, JobAd.NONE);
    }

    public Watch requesting(long memoryMib) {
        return new Watch(pid, scratch, ownChild, JobAd.of(LongAds.parseOne("RequestMemory = " + memoryMib)));
    }
}
