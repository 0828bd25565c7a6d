package org.slotmeter.agent.kernel;

import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code /proc/PID/status}: {@code RssAnon: 1824 kB}, here in bytes. The counters are cheap, and count a shared page in
 * every process that maps it. See proc_pid_status(5).
 *
 * @param highWater the most RSS since its last exec
 */
public record ProcStatus(
        long realUid,
        long effectiveUid,
        long anonymous,
        long shared,
        long file,
        long swap,
        long pageTables,
        long highWater,
        long virtual) {
    private static final Pattern UIDS = Pattern.compile("\nUid:\\s+(\\d{1,10})\\s+(\\d{1,10})");

    /**
     * Null if the text is no status.
     *
     * @param statm asked for only before Linux 4.5, where RSS is not divided by kind
     */
    public static @Nullable ProcStatus parse(@Nullable String text, Supplier<@Nullable Statm> statm) {
        Matcher uids = UIDS.matcher(text == null ? "" : text);
        if (text == null || !uids.find()) {
            return null;
        }
        // Starting after the name keeps a process from writing its own figures, on kernels that leave a CR in it.
        int sizes = text.indexOf("\nVm", uids.end());
        int end = text.indexOf("\nThreads:", sizes);
        Counters status = sizes < 0 ? Counters.NONE : Counters.of(text.substring(sizes, end < 0 ? text.length() : end));
        long rss = status.orZero("VmRSS");
        long anonymous =
                status.has("RssAnon") ? status.orZero("RssAnon") : rss == 0 ? 0 : anonymousPart(rss, statm.get());
        long shared = status.orZero("RssShmem");
        return new ProcStatus(
                Long.parseLong(uids.group(1)),
                Long.parseLong(uids.group(2)),
                anonymous,
                shared,
                Math.max(0, rss - anonymous - shared),
                status.orZero("VmSwap"),
                status.orZero("VmPTE"),
                Math.max(rss, status.orZero("VmHWM")),
                status.orZero("VmSize"));
    }

    private static long anonymousPart(long rss, @Nullable Statm pages) {
        return pages == null || pages.resident() == 0
                ? rss
                : (long) (rss * Math.max(0, 1 - (double) pages.notAnonymous() / pages.resident()));
    }

    /** As it stands after this many more anonymous bytes, with nothing else changed. */
    public ProcStatus grownBy(long bytes, long nowVirtual) {
        long grown = Math.max(0, anonymous + bytes);
        return new ProcStatus(
                realUid,
                effectiveUid,
                grown,
                shared,
                file,
                swap,
                pageTables,
                Math.max(highWater, grown + shared + file),
                nowVirtual);
    }

    /** Anonymous pages, wherever they are. */
    public long anonymousOrSwapped() {
        return anonymous + swap;
    }

    public long rss() {
        return anonymous + shared + file;
    }
}
