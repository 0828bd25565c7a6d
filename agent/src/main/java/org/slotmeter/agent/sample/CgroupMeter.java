package org.slotmeter.agent.sample;

import static org.slotmeter.protocol.model.Figure.MAJOR_FAULTS;
import static org.slotmeter.protocol.model.Figure.OOM_KILLS;
import static org.slotmeter.protocol.model.Figure.REFAULTS;
import static org.slotmeter.protocol.model.Figure.STALL_FULL;
import static org.slotmeter.protocol.model.Figure.STALL_SOME;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.OwnCgroup;
import org.slotmeter.agent.kernel.CgroupReader;
import org.slotmeter.agent.kernel.Limit;
import org.slotmeter.agent.kernel.MemoryStat;
import org.slotmeter.agent.kernel.OomEvents;
import org.slotmeter.agent.kernel.OomWatch;
import org.slotmeter.agent.kernel.Pressure;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Figures;
import org.slotmeter.protocol.model.Sizes;

/** Measures a cgroup that is a job's own. Counters that an earlier job left there are taken off. */
final class CgroupMeter implements AutoCloseable {
    /** The total is ahead of its parts by this much in any case, since each processor charges pages in batches. */
    private static final long USUAL_GAP = 8 * MIB;

    private final SamplingContext context;
    private final OwnCgroup own;
    private final CgroupReader reader;
    private final OomWatch.Watched oom;
    private final long inheritedPeak;
    private final long inheritedSwapPeak;
    private final Figures inheritedCounters;
    private final long inheritedKills;

    private @Nullable Long current;
    private @Nullable Long swapCounter;
    private @Nullable MemoryStat stat;
    private Limit limit;
    private long kernelPeak;
    private long swapPeak;
    private long mostUsed;
    private Figures counters = Figures.NONE;
    private OomEvents handled;
    private @Nullable OomKill kill;

    CgroupMeter(SamplingContext context, OwnCgroup own) {
        this.context = context;
        this.own = own;
        reader = new CgroupReader(own.cgroup());
        oom = context.oomWatch.add(own.cgroup());
        limit = reader.limit();
        handled = own.reused() ? oom.events() : OomEvents.NONE;
        inheritedKills = handled.kills();
        inheritedPeak = own.reused() ? Sizes.orZero(reader.peak()) : 0;
        inheritedSwapPeak = own.reused() ? Sizes.orZero(reader.swapCounterPeak()) : 0;
        inheritedCounters = own.reused() ? readCounters(reader.stat(null)) : Figures.NONE;
    }

    OwnCgroup own() {
        return own;
    }

    boolean hasNewPeak() {
        return Sizes.orZero(plausible(reader.peak())) > Math.max(kernelPeak, inheritedPeak);
    }

    /** Returns whether anything changed. */
    boolean update(Moment now, boolean reportDue) {
        Long charged = plausible(reader.current());
        boolean moved = !Objects.equals(charged, current);
        boolean readsSwap = reportDue || context.swapMoves || swapCounter == null || (moved && swapCounter > 0);
        Long swapped = readsSwap ? plausible(reader.swapCounter()) : swapCounter;
        long peak = Sizes.orZero(plausible(reader.peak()));
        // At its limit, a cgroup trades cache for other memory with no change in the total.
        boolean full = charged != null && limit.bytes() != null && charged > limit.bytes() / 10 * 9;
        boolean changed = reportDue
                || full
                || peak > Math.max(kernelPeak, inheritedPeak)
                || (moved && !isBelowThePeak(charged, swapped))
                || !Objects.equals(swapped, swapCounter);
        if (changed) {
            current = charged;
            swapCounter = swapped;
            kernelPeak = peak > inheritedPeak ? Math.max(kernelPeak, peak) : kernelPeak;
            MemoryStat read = reader.stat(swapped);
            stat = read != null
                            && read.charge().used() + read.charge().cache() <= context.capacity + context.capacity / 10
                    ? read
                    : null;
            mostUsed = Math.max(mostUsed, stat == null ? 0 : stat.charge().used());
        }
        if (stat != null && (reportDue || (changed && stat.charge().swap() > 0))) {
            long highest = Sizes.orZero(plausible(reader.swapCounterPeak()));
            swapPeak = Math.max(swapPeak, highest > inheritedSwapPeak ? highest : 0);
        }
        if (stat != null && reportDue) {
            Limit read = reader.limit();
            limit = read.equals(Limit.UNKNOWN) ? limit : read;
            takeIn(readCounters(stat));
        }
        return noticeKills(now) || changed;
    }

    /** What is used is part of the total, so such a total can wait for the next report to be taken apart. */
    private boolean isBelowThePeak(@Nullable Long charged, @Nullable Long swapped) {
        return charged != null && swapped != null && swapped == 0 && charged <= mostUsed && charged > mostUsed / 2;
    }

    /** Between reports. A cgroup goes with its job, and what was not read by then is lost. */
    void countWork() {
        if (stat != null) {
            counters = counters.combine(ownShareOf(reader.work()), Sizes::max);
        }
    }

    private void takeIn(Figures read) {
        Figures latest = ownShareOf(read);
        counters = counters.combine(latest, Sizes::max)
                .taking(figure -> figure == STALL_SOME || figure == STALL_FULL, latest);
    }

    private Figures ownShareOf(Figures read) {
        return read.combine(
                inheritedCounters,
                (all, inherited) ->
                        all == null || inherited == null ? all : Long.valueOf(Math.max(0, all - inherited)));
    }

    private boolean noticeKills(Moment now) {
        if (!oom.isNotified() && reader.oomKills() > handled.kills()) {
            oom.readNow();
        }
        OomEvents events = oom.events();
        if (events.kills() <= handled.kills()) {
            return false;
        }
        // A group kill takes a while: victims that are counted late belong to the same shortage.
        boolean sameShortage = kill != null
                && events.anyLimit() == handled.anyLimit()
                && !now.isAtLeast(Duration.ofSeconds(5), kill.at());
        Ending.OomScope scope = kill != null && sameShortage ? kill.scope() : events.scopeSince(handled);
        kill = new OomKill(now, scope, scope == Ending.OomScope.JOB_LIMIT ? plausible(limit.bytes()) : null);
        handled = events;
        return true;
    }

    private Figures readCounters(@Nullable MemoryStat from) {
        Figures.Builder read = reader.work().toBuilder();
        if (from != null) {
            read.set(MAJOR_FAULTS, from.majorFaults()).set(REFAULTS, from.refaults());
        }
        Pressure pressure = reader.pressure();
        if (pressure != null) {
            read.set(STALL_SOME, pressure.someMicros()).set(STALL_FULL, pressure.fullMicros());
        }
        return read.build();
    }

    private @Nullable Long plausible(@Nullable Long bytes) {
        return bytes != null && bytes <= context.capacity ? bytes : null;
    }

    /** Null once the cgroup is gone, or if its figures cannot be true. */
    @Nullable
    MemoryStat stat() {
        return stat;
    }

    @Nullable
    Long current() {
        return current;
    }

    Limit limit() {
        return limit;
    }

    /** The most that the high-water marks allow; null where the kernel has none, or only an earlier job's. */
    @Nullable
    Long upperBound() {
        if (kernelPeak == 0) {
            return null;
        }
        long swap = stat == null ? 0 : stat.charge().swap();
        return own.cgroup().unified() ? kernelPeak + Math.max(swap, swapPeak) : Math.max(kernelPeak + swap, swapPeak);
    }

    Figures counters() {
        return counters.toBuilder()
                .set(OOM_KILLS, handled.kills() - inheritedKills)
                .build();
    }

    /** What the total has and {@code memory.stat} lacks. The kernel can bring that file up to date seconds late.
     * A job that swaps has such a gap anyway, of pages on their way in or out, which its swap includes. */
    long unaccounted() {
        long gap = stat == null || current == null || stat.charge().swap() > 0
                ? 0
                : current
                        - (stat.charge().used()
                                - stat.charge().swap()
                                + stat.charge().cache());
        return gap > USUAL_GAP ? gap : 0;
    }

    @Nullable
    OomKill kill() {
        return kill;
    }

    @Override
    public void close() {
        oom.close();
        reader.close();
    }
}
