package org.slotmeter.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A job's memory. {@code used} is the sum of the anonymous, shared, swap and kernel figures that are known.
 *
 * @param usedBytes what the job cannot give back, each page once
 * @param peakBytes the highest {@code used} seen or proven
 * @param peakUpperBytes what the kernel's high-water marks allow the peak to have been
 * @param sharedBytes shared memory and tmpfs
 * @param kernelBytes unreclaimable kernel memory
 * @param mappedFileBytes resident pages of mapped files; not part of {@code used}
 * @param cacheBytes reclaimable page cache and slab; not part of {@code used}
 * @param cgroupBytes the kernel's whole charge
 * @param unlimited true when the job is known to have no limit; false with a null limit means unknown
 */
public record Memory(
        @Nullable Long usedBytes,
        @Nullable Long peakBytes,
        @Nullable Long peakUpperBytes,
        @Nullable Long anonymousBytes,
        @Nullable Long sharedBytes,
        @Nullable Long swapBytes,
        @Nullable Long kernelBytes,
        @Nullable Long rssBytes,
        @Nullable Long pssBytes,
        @Nullable Long pssAgeMillis,
        @Nullable Long virtualBytes,
        @Nullable Long mappedFileBytes,
        @Nullable Long cacheBytes,
        @Nullable Long cgroupBytes,
        @Nullable Long requestBytes,
        @Nullable Long limitBytes,
        boolean unlimited,
        MemorySource source) {}
