package org.slotmeter.agent.sample;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.discover.Machine;
import org.slotmeter.agent.kernel.HostFacts;
import org.slotmeter.agent.kernel.OomWatch;
import org.slotmeter.agent.work.Budget;
import org.slotmeter.agent.work.Patience;
import org.slotmeter.agent.work.Workers;

/** The threads and budgets that the measuring of all jobs shares. */
public final class Instruments implements AutoCloseable {
    final Machine machine;
    final Workers shareReads;
    final Workers walks;
    final Duration walkPeriod;
    final OomWatch oomWatch = new OomWatch();
    final Budget shareBudget = new Budget(0.005, Duration.ofSeconds(4));

    /** For the passes that can wait. */
    final Budget spareShareBudget = new Budget(0.001, Duration.ofSeconds(1));

    final Budget walkBudget = new Budget(0.02, Duration.ofSeconds(20));

    /** No figure above this can be a job's memory. */
    long capacity;

    /** Whether pages may have gone to swap or come back since the last sample. */
    boolean swapMoves = true;

    private @Nullable Long swapMark;

    public Instruments(Machine machine, Patience patience, Duration walkPeriod) {
        this.machine = machine;
        this.walkPeriod = walkPeriod;
        shareReads = new Workers("pss", 2, patience, machine.costs().smaps());
        walks = new Workers("disk", 2, patience, machine.costs().disk());
        rereadCapacity();
    }

    public void rereadCapacity() {
        capacity = HostFacts.capacity(machine.proc());
    }

    public void checkSwap() {
        Long mark = machine.proc().swapMark();
        swapMoves = mark == null || !mark.equals(swapMark);
        swapMark = mark;
    }

    public long capacity() {
        return capacity;
    }

    @Override
    public void close() {
        oomWatch.close();
    }
}
