package org.slotmeter.protocol.model;

import java.time.Instant;

/**
 * A worker, as a collector knows it.
 *
 * @param version the agent's release
 * @param lastContact by the collector's clock
 * @param backlogReports what the agent held unsent at that time
 * @param droppedReports those that the agent declared it had to drop
 * @param missingReports those that never came and were not declared, as after a corrupt spool
 */
public record NodeRecord(
        String name,
        State state,
        Instant lastContact,
        String version,
        int protocol,
        String address,
        long runningJobs,
        long backlogReports,
        long backlogBytes,
        long receivedReports,
        long droppedReports,
        long missingReports,
        Host host) {
    public enum State implements Labelled {
        ONLINE,
        SILENT
    }
}
