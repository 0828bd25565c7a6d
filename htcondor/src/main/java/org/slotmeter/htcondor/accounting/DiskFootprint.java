package org.slotmeter.htcondor.accounting;

import org.slotmeter.protocol.model.Sizes;

/**
 * A job's disk space at one moment, in bytes.
 *
 * @param allocated blocks in scratch, each inode once
 * @param apparent lengths of the regular files in scratch, each inode once
 * @param holes how much of {@code apparent} has no blocks
 * @param linked the part of {@code apparent} in files that have several names
 * @param repeated the lengths of those files under their further names
 * @param entries files, directories and links
 * @param deleted blocks of deleted files that the job holds open
 * @param layers its containers' writable layers
 */
public record DiskFootprint(
        long allocated,
        long apparent,
        long holes,
        long linked,
        long repeated,
        long entries,
        long deleted,
        long layers) {
    public long used() {
        return allocated + deleted + layers;
    }

    /** Blocks beyond the files' lengths: the tails of last blocks, and directories. */
    public long overhead() {
        return Math.max(0, allocated - (apparent - holes));
    }

    /** {@code DiskUsage} as the starter's walk would find it. */
    public long seenBy(StartdModel model) {
        return model.skipsHardLinks() ? apparent - linked : Sizes.saturatedSum(apparent, repeated);
    }

    public DiskFootprint withOutsideScratch(long deletedBytes, long layerBytes) {
        return new DiskFootprint(allocated, apparent, holes, linked, repeated, entries, deletedBytes, layerBytes);
    }
}
