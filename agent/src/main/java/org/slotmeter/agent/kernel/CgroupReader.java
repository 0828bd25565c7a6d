package org.slotmeter.agent.kernel;

import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.protocol.model.Figure.CPU_SYSTEM;
import static org.slotmeter.protocol.model.Figure.CPU_TIME;
import static org.slotmeter.protocol.model.Figure.CPU_USER;
import static org.slotmeter.protocol.model.Figure.IO_READ;
import static org.slotmeter.protocol.model.Figure.IO_WRITTEN;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.Sizes;

/** A cgroup's files under the names of either version. Those that are read for every report stay open. */
public final class CgroupReader implements AutoCloseable {
    private static final Pattern DEVICE = Pattern.compile("rbytes=(\\d+) wbytes=(\\d+)");

    private final Cgroup cgroup;
    private final KernelFile current;
    private final KernelFile swap;
    private final KernelFile peak;
    private final KernelFile stat;
    private final KernelFile events;
    private final KernelFile swapPeak;
    private final KernelFile limit;
    private final KernelFile pressure;
    private final KernelFile cpu;
    private final KernelFile io;

    public CgroupReader(Cgroup cgroup) {
        this.cgroup = cgroup;
        current = cgroup.open("memory.current", "memory.usage_in_bytes");
        swap = cgroup.open("memory.swap.current", "memory.memsw.usage_in_bytes");
        peak = cgroup.open("memory.peak", "memory.max_usage_in_bytes");
        stat = cgroup.open("memory.stat", "memory.stat");
        swapPeak = cgroup.open("memory.swap.peak", "memory.memsw.max_usage_in_bytes");
        limit = cgroup.open("memory.max", "memory.limit_in_bytes");
        pressure = cgroup.open("memory.pressure", "memory.pressure");
        cpu = new KernelFile(
                cgroup.root(),
                cgroup.unified()
                        ? cgroup.directory().resolve("cpu.stat")
                        : cgroup.cpuDirectory().resolve("cpuacct.stat"));
        io = cgroup.open("io.stat", "io.stat");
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
        return swapPeak.number();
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
        return Limit.parse(limit.text());
    }

    public long oomKills() {
        return Counters.of(events.text()).orZero("oom_kill");
    }

    /** Its processor time, and under v2 its I/O. */
    public Figures work() {
        Figures.Builder work = Figures.builder();
        Counters times = Counters.of(cpu.text());
        Long total = cgroup.unified()
                ? times.get("usage_usec")
                : Counters.parse(KernelFile.text(cgroup.cpuDirectory().resolve("cpuacct.usage")));
        if (total != null) {
            long millis = total / (cgroup.unified() ? 1000 : 1_000_000);
            work.set(CPU_TIME, millis);
            Long user = times.get(cgroup.unified() ? "user_usec" : "user");
            Long system = times.get(cgroup.unified() ? "system_usec" : "system");
            if (user != null && system != null) {
                // Under v1 the total is exact, and its parts are only counts of timer ticks.
                long inKernel = Math.round((double) millis * (double) system / (double) Math.max(1, user + system));
                work.set(CPU_USER, millis - inKernel).set(CPU_SYSTEM, inKernel);
            }
        }
        // Stacked devices each list the same bytes, so only the largest is certain.
        Matcher device = DEVICE.matcher(cgroup.unified() ? requireNonNullElse(io.text(), "") : "");
        Long read = null;
        Long written = null;
        while (device.find()) {
            read = Sizes.max(read, Counters.parse(device.group(1)));
            written = Sizes.max(written, Counters.parse(device.group(2)));
        }
        return work.set(IO_READ, read).set(IO_WRITTEN, written).build();
    }

    public @Nullable Pressure pressure() {
        return Pressure.parse(pressure.text());
    }

    private @Nullable Long number(String file) {
        return Counters.parse(cgroup.read(file));
    }

    @Override
    public void close() {
        List.of(current, swap, peak, stat, events, swapPeak, limit, pressure, cpu, io)
                .forEach(KernelFile::close);
    }
}
