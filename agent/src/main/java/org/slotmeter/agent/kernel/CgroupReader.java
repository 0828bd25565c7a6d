package org.slotmeter.agent.kernel;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Sizes;

/** A cgroup's memory files under the names of either version. Those that are read every tick stay open. */
public final class CgroupReader implements AutoCloseable {
    private final Cgroup cgroup;
    private final KernelFile current;
    private final KernelFile swap;
    private final KernelFile peak;
    private final KernelFile stat;
    private final KernelFile events;

    public CgroupReader(Cgroup cgroup) {
        this.cgroup = cgroup;
        current = cgroup.open("memory.current", "memory.usage_in_bytes");
        swap = cgroup.open("memory.swap.current", "memory.memsw.usage_in_bytes");
        peak = cgroup.open("memory.peak", "memory.max_usage_in_bytes");
        stat = cgroup.open("memory.stat", "memory.stat");
        // The kernel sends change notices only for a file that something holds.
        events = cgroup.open("memory.events", "memory.oom_control");
    }

    /** The whole charge, cache included. */
    public @Nullable Long current() {
        return current.number();
    }

    /** Swap on v2; memory plus swap on v1. */
    public @Nullable Long swapCounter() {
        return swap.number();
    }

    public @Nullable Long peak() {
        return peak.number();
    }

    /** The high-water mark of {@link #swapCounter}. */
    public @Nullable Long swapCounterPeak() {
        return number(cgroup.unified() ? "memory.swap.peak" : "memory.memsw.max_usage_in_bytes");
    }

    public @Nullable MemoryStat stat(@Nullable Long swapCounter) {
        Counters counters = Counters.of(stat.text());
        // Swap can change much between two reads, and dip between them. Taking off the change makes no false peak.
        Long after = cgroup.unified() && Sizes.orZero(swapCounter) > 0 ? swapCounter() : null;
        Long swapped = after == null || swapCounter == null
                ? swapCounter
                : Long.valueOf(Math.max(0, Math.min(after, swapCounter) - Math.abs(after - swapCounter)));
        return cgroup.unified()
                ? MemoryStat.of(counters, swapped, null)
                : MemoryStat.of(counters, null, number("memory.kmem.usage_in_bytes"));
    }

    public Limit limit() {
        return Limit.parse(cgroup.read(cgroup.unified() ? "memory.max" : "memory.limit_in_bytes"));
    }

    public long oomKills() {
        return Counters.of(events.text()).orZero("oom_kill");
    }

    public @Nullable Long cpuMillis() {
        if (cgroup.unified()) {
            Long micros = Counters.of(cgroup.read("cpu.stat")).get("usage_usec");
            return micros == null ? null : micros / 1000;
        }
        Long nanos = Counters.parse(KernelFile.text(cgroup.cpuDirectory().resolve("cpuacct.usage")));
        return nanos == null ? null : nanos / 1_000_000;
    }

    public @Nullable Pressure pressure() {
        return Pressure.parse(cgroup.read("memory.pressure"));
    }

    private @Nullable Long number(String file) {
        return Counters.parse(cgroup.read(file));
    }

    @Override
    public void close() {
        List.of(current, swap, peak, stat, events).forEach(KernelFile::close);
    }
}
