package org.slotmeter.agent.discover;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.CgroupFs;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.work.ReadPool;
import org.slotmeter.agent.work.Source;
import org.slotmeter.agent.work.Sources;
import org.slotmeter.protocol.model.Host;

/**
 * The readers that all jobs share.
 *
 * @param startd HTCondor's side: the startd's answers, and the ads and logs of jobs
 * @param reads for those files, and anything else that a job could make block
 */
public record HostReaders(
        Host host,
        ProcFs proc,
        CgroupFs cgroups,
        Map<Long, String> users,
        Sources sources,
        Source startd,
        ReadPool reads) {
    public static HostReaders of(Host host, ProcFs proc, Sources sources) {
        Source startd = sources.add("startd");
        return new HostReaders(
                host,
                proc,
                new CgroupFs(proc),
                proc.root().localUsers(),
                sources,
                startd,
                sources.pool(startd, "read", 4, true));
    }

    @Nullable
    String ownerOf(ProcStat process) {
        ProcStatus status = proc.status(process);
        return status == null ? null : users.getOrDefault(status.realUid(), Long.toString(status.realUid()));
    }
}
