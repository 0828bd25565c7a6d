package org.slotmeter.agent.gpu;

import org.jspecify.annotations.Nullable;

/** A process of no job that computes on a card. */
public record Stray(
        String card, int pid, String name, @Nullable Long bytes) {}
