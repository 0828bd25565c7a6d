package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/** A job that a pilot runs. The pilot's user controls all the evidence, so it is never verified. */
public record Payload(
        int starterPid,
        @Nullable String id,
        @Nullable String slot,
        @Nullable String owner,
        long usedBytes) {
    public boolean verified() {
        return false;
    }
}
