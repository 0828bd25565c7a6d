package org.slotmeter.htcondor.accounting;

import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Sizes;

/**
 * A job's disk space at one moment, in bytes.
 *
 * @param allocated blocks in scratch, each inode once, without {@code common}
 * @param apparent lengths of the regular files in scratch, each inode once
 * @param holes how much of {@code apparent} has no blocks
 * @param linked the part of {@code apparent} in files that have several names
 * @param repeated the lengths of those files under their further names
 * @param entries files, directories and links
 * @param common blocks of files that also have a name outside scratch, and so are not the job's own
 * @param volume what is in use of the file system, where scratch is a volume of its own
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
        long common,
        @Nullable Long volume,
        long deleted,
        long layers) {
    public long used() {
        return allocated + deleted + layers;
    }

    /** Blocks beyond the files' lengths: the tails of last blocks, and directories. */
    public long overhead() {
        return Math.max(0, allocated + common - (apparent - holes));
    }

    /** {@code DiskUsage} as the starter would find it. */
    public long seenBy(StartdModel model) {
        if (volume != null) {
            return volume;
        }
        return model.skipsHardLinks() ? apparent - linked : Sizes.saturatedSum(apparent, repeated);
    }

    public DiskFootprint withOutsideScratch(long deletedBytes, long layerBytes) {
        return new DiskFootprint(
                allocated, apparent, holes, linked, repeated, entries, common, volume, deletedBytes, layerBytes);
    }
}
