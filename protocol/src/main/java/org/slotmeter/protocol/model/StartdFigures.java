package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/** What HTCondor says of the job. A figure that it lacks, or that cannot be true, is null. */
public record StartdFigures(
        Origin origin,
        @Nullable Long memoryUsageBytes,
        @Nullable Long imageSizeBytes,
        @Nullable Long diskUsageBytes) {}
