package org.slotmeter.agent.discover;

/**
 * A process or container that has outlived its job.
 *
 * @param subject names it for good: {@code process PID START} or {@code container ID}
 * @param job the key of its job
 */
public record Orphan(String subject, String job, String description, String stopCommand) {}
