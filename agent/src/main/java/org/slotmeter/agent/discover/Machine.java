package org.slotmeter.agent.discover;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.CgroupFs;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.agent.kernel.ProcStatus;
import org.slotmeter.agent.kernel.Syscalls;
import org.slotmeter.agent.work.Costs;
import org.slotmeter.agent.work.Patience;
import org.slotmeter.agent.work.Workers;
import org.slotmeter.protocol.model.Host;

/** The readers and threads that all jobs share. */
public record Machine(Host host, ProcFs proc, CgroupFs cgroups, Map<Long, String> users, Workers reads, Costs costs) {
    public static Machine of(Host host, ProcFs proc, Patience patience) {
        Costs costs = Costs.by(Syscalls::threadCpuNanos);
        return new Machine(
                host,
                proc,
                new CgroupFs(proc),
                proc.root().localUsers(),
                new Workers("read", 4, patience, costs.startd()),
                costs);
    }

    @Nullable
    String ownerOf(ProcStat process) {
        ProcStatus status = proc.status(process);
        return status == null ? null : users.getOrDefault(status.realUid(), Long.toString(status.realUid()));
    }
}
