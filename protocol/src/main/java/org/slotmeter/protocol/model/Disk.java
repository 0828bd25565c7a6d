package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A job's disk space.
 *
 * @param usedBytes allocated blocks in scratch, each inode once, plus {@code deleted} and {@code layer}
 * @param apparentBytes the lengths of the files in scratch, each inode once
 * @param files entries in scratch: files, directories and links
 * @param deletedBytes deleted files that the job holds open
 * @param layerBytes the writable layers of its containers
 * @param ageMillis time since scratch was walked
 */
public record Disk(
        @Nullable Long usedBytes,
        @Nullable Long peakBytes,
        @Nullable Long apparentBytes,
        @Nullable Long files,
        @Nullable Long deletedBytes,
        @Nullable Long layerBytes,
        @Nullable Long requestBytes,
        @Nullable Long ageMillis) {}
