package org.slotmeter.htcondor.history;

import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import org.slotmeter.htcondor.files.Field;

/** Memory, counted in MiB, or disk, counted in KiB: the units of their requests. */
public enum Resource {
    MEMORY("Memory", "MiB", MIB, 128, Field.MEMORY_MIB, Field.REQUEST_MEMORY_MIB, Field.SLOT_MEMORY_MIB),
    DISK("Disk", "KiB", KIB, 1024, Field.DISK_KIB, Field.REQUEST_DISK_KIB, Field.SLOT_DISK_KIB);

    /** As in {@code MemoryUsage} and {@code RequestMemory}. */
    public final String attribute;

    public final long unitBytes;

    /** The startd cuts slots in multiples of this. */
    public final long step;

    public final Field usage;
    public final Field request;
    public final Field slot;
    private final String unit;

    Resource(String attribute, String unit, long unitBytes, long step, Field usage, Field request, Field slot) {
        this.attribute = attribute;
        this.unit = unit;
        this.unitBytes = unitBytes;
        this.step = step;
        this.usage = usage;
        this.request = request;
        this.slot = slot;
    }

    /** The slot that the startd cuts for a request. */
    public long slotFor(double amount) {
        return Math.max(1, (long) Math.ceil(Math.min(amount, 1e15) / step)) * step;
    }

    public long ofBytes(long bytes) {
        return bytes / unitBytes + (bytes % unitBytes == 0 ? 0 : 1);
    }

    /** Exact, as HTCondor shows it. */
    public String show(long amount) {
        return amount + " " + unit;
    }

    public String noun() {
        return this == MEMORY ? "memory" : "disk";
    }
}
