package org.slotmeter.agent.kernel;

import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sizes;

/**
 * A cgroup's out-of-memory counters.
 *
 * @param kills victims of any killer, the host's included
 * @param ownLimit times that this cgroup's limit left no way out
 * @param anyLimit the same for this cgroup or one below it
 */
public record OomEvents(long kills, long ownLimit, long anyLimit) {
    public static final OomEvents NONE = new OomEvents(0, 0, 0);

    /** One read, to tell whether a v2 cgroup's counters have moved. */
    boolean isBehind(Cgroup cgroup) {
        Counters now = Counters.of(cgroup.read("memory.events"));
        return now.orZero("oom") > anyLimit || now.orZero("oom_kill") > kills;
    }

    public static OomEvents read(Cgroup cgroup) {
        if (cgroup.unified()) {
            // The local file goes first: if the cgroup vanishes between the reads, no kill is misplaced.
            Counters local = Counters.of(cgroup.read("memory.events.local"));
            Counters all = Counters.of(cgroup.read("memory.events"));
            long own = (local.has("oom") ? local : all).orZero("oom");
            if (all.orZero("oom") > own) {
                own = Math.max(
                        own, Counters.of(cgroup.read("memory.events.local")).orZero("oom"));
            }
            return new OomEvents(all.orZero("oom_kill"), own, all.orZero("oom"));
        }
        // v1 does not say whose limit it was. A cgroup that never met its own cannot have been killed by it.
        long kills = Counters.of(cgroup.read("memory.oom_control")).orZero("oom_kill");
        Long limit = Limit.parse(cgroup.read("memory.limit_in_bytes")).bytes();
        long atLimit = limit != null && Sizes.orZero(Counters.parse(cgroup.read("memory.max_usage_in_bytes"))) >= limit
                ? kills
                : 0;
        return new OomEvents(kills, atLimit, atLimit);
    }

    /** Whose shortage caused the kills since an earlier reading. */
    public Ending.OomScope scopeSince(OomEvents earlier) {
        if (ownLimit > earlier.ownLimit) {
            return Ending.OomScope.JOB_LIMIT;
        }
        return anyLimit > earlier.anyLimit ? Ending.OomScope.CHILD_LIMIT : Ending.OomScope.HOST;
    }

    /** Counters only rise, so the higher of two readings is the later. */
    public OomEvents latest(OomEvents other) {
        return new OomEvents(
                Math.max(kills, other.kills), Math.max(ownLimit, other.ownLimit), Math.max(anyLimit, other.anyLimit));
    }
}
