package org.slotmeter.agent.work;

/** How much a tick reads. Each includes the one before it. */
public enum ReadDepth {
    /** Looks for new processes, and at the jobs that are changing in some way that cannot wait. */
    GLANCE,
    /** Reads every job's cheap counters. */
    SAMPLE,
    /** Reads all that a report needs. */
    REPORT
}
