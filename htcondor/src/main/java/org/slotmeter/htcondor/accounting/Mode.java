package org.slotmeter.htcondor.accounting;

/** How the starter tracks a job. */
public enum Mode {
    NO_CGROUP,
    CGROUP_V1,
    CGROUP_V2,
    DOCKER_V1,
    DOCKER_V2
}
