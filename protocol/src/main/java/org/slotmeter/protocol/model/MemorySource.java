package org.slotmeter.protocol.model;

/** Where {@code used} came from. A job measured in several ways names the one that holds the most memory. */
public enum MemorySource implements Labelled {
    NONE,
    PROC,
    CGROUP_V1,
    CGROUP_V2,
    DOCKER_API,
    /** The run was imported from HTCondor's history, and its peak is HTCondor's figure. */
    HTCONDOR
}
