package org.slotmeter.protocol.model;

/** One process of a job. {@code usedBytes} is its proportional share of the job's {@code used}. */
public record ProcessUse(int pid, String name, long usedBytes, long rssBytes) {}
