package org.slotmeter.agent;

import java.time.Instant;
import java.util.List;
import org.slotmeter.agent.work.SourceHealth;
import org.slotmeter.protocol.model.ContainerUse;
import org.slotmeter.protocol.model.Host;

/**
 * The agent's {@code /v1/status}.
 *
 * @param jobs how many are running
 * @param delivery the state of the spool and the stream
 */
record AgentStatus(
        String role,
        String version,
        Host host,
        Instant startedAt,
        long intervalMillis,
        int cgroupVersion,
        int jobs,
        List<SourceHealth.Status> sources,
        List<ContainerUse> unattributedContainers,
        Object delivery) {}
