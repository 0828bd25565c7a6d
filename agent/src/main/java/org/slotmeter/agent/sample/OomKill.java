package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.Ending;

/**
 * The latest out-of-memory kill in a job.
 *
 * @param provenBytes the limit that was reached, where one was
 */
public record OomKill(
        Moment at, Ending.OomScope scope, @Nullable Long provenBytes) {}
