package org.slotmeter.agent.kernel;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.accounting.Charge;
import org.slotmeter.protocol.model.Sizes;

/**
 * {@code memory.stat} of either version ({@code anon 663552}, {@code total_rss 311296}), in bytes, with its overlaps
 * taken apart. See the kernel's admin-guide/cgroup-v2.rst and cgroup-v1/memory.rst.
 *
 * @param seesSwap false where the kernel does not account swap to cgroups
 * @param seesKernel false on v1, which does not tell reclaimable kernel memory from the rest
 *
 */
public record MemoryStat(
        Charge charge,
        boolean seesSwap,
        boolean seesKernel,
        @Nullable Long majorFaults,
        @Nullable Long refaults) {

    /** Null if the counters lack a plausible figure for anonymous memory. */
    public static @Nullable MemoryStat of(Counters stat, @Nullable Long v2Swap, @Nullable Long v1Kernel) {
        if (stat.has("anon")) {
            return withEvents(stat, "", v2(stat, Sizes.orZero(v2Swap)), v2Swap != null, true);
        }
        String prefix = stat.has("total_cache") || stat.has("total_rss") ? "total_" : "";
        return stat.has(prefix + "rss")
                ? withEvents(stat, prefix, v1(stat, prefix, Sizes.orZero(v1Kernel)), stat.has(prefix + "swap"), false)
                : null;
    }

    private static Charge v2(Counters stat, long swap) {
        long anonymous = stat.orZero("anon");
        long shared = stat.orZero("shmem");
        long slab = stat.orZero("slab_reclaimable");
        // A page in the swap cache is in swap, and also in anon or shmem for as long as it is mapped.
        long unmapped = Math.max(0, anonymousLists(stat, "") - anonymous - shared);
        long countedTwice = Math.max(0, stat.orZero("swapcached") - unmapped);
        long kernel = stat.has("kernel")
                ? Math.max(0, stat.orZero("kernel") - slab - stat.orZero("zswap"))
                : stat.orZero("kernel_stack")
                        + stat.orZero("pagetables")
                        + stat.orZero("percpu")
                        + stat.orZero("slab_unreclaimable");
        return new Charge(
                anonymous + stat.orZero("hugetlb"),
                shared,
                Math.max(0, swap - countedTwice),
                kernel + stat.orZero("sock"),
                Math.max(0, stat.orZero("file") - shared) + slab,
                stat.orZero("inactive_file"),
                stat.orZero("inactive_anon"));
    }

    private static Charge v1(Counters stat, String prefix, long kernel) {
        long anonymous = stat.orZero(prefix + "rss");
        long cache = stat.orZero(prefix + "cache");
        // The anonymous lists also hold shared memory, which old kernels do not name, and unmapped swap cache.
        long others = Math.max(0, anonymousLists(stat, prefix) - anonymous);
        long shared = stat.has(prefix + "shmem") ? stat.orZero(prefix + "shmem") : Math.min(others, cache);
        long swap = stat.orZero(prefix + "swap");
        long leaving = swap == 0 ? 0 : Math.max(0, others - shared);
        return new Charge(
                anonymous + leaving,
                shared,
                swap,
                0,
                Math.max(0, cache - shared) + kernel,
                stat.orZero(prefix + "inactive_file"),
                stat.orZero(prefix + "inactive_anon"));
    }

    private static long anonymousLists(Counters stat, String prefix) {
        return stat.orZero(prefix + "active_anon") + stat.orZero(prefix + "inactive_anon");
    }

    private static MemoryStat withEvents(
            Counters stat, String prefix, Charge charge, boolean seesSwap, boolean seesKernel) {
        String refault = prefix + "workingset_refault";

        Long refaults =
                Sizes.sum(stat.get(refault), Sizes.sum(stat.get(refault + "_anon"), stat.get(refault + "_file")));
        return new MemoryStat(charge, seesSwap, seesKernel, stat.get(prefix + "pgmajfault"), refaults);
    }
}
