package org.slotmeter.agent.discover;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A process to measure as a job.
 *
 * @param scratch the directory that counts as its disk
 * @param ownChild whether this process started it and adopts its orphans
 */
public record Watch(int pid, @Nullable Path scratch, boolean ownChild) {}
