package org.slotmeter.htcondor.ads;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one starter logged of its job's end. The startd's history records no holds, and can lack the exit.
 *
 * @param eviction null unless the starter was told to stop before its job had ended
 * @param waitStatus null unless the job ended before HTCondor asked it to
 */
public record StarterLog(
        @Nullable Hold hold,
        @Nullable Eviction eviction,
        @Nullable Integer waitStatus) {
    public static final StarterLog SILENT = new StarterLog(null, null, null);

    /** The time, the starter's pid unless the site has dropped {@code D_PID}, perhaps a category, and the message. */
    private static final Pattern LINE = Pattern.compile(
            "\\d[\\d/:.TZ +-]{7,40} (?:\\(fd:\\d+\\) )?(?:\\(pid:(\\d{1,9})\\) )?(?:\\((?:D_|tid:)[^)]{0,40}\\) )*(.*)");

    private static final Pattern BANNER = Pattern.compile("\\*\\* PID = (\\d{1,9})\\b.*");

    private record Entry(int starterPid, String message) {}

    /**
     * Reads one starter's part of a log.
     *
     * @param ofOneSlot whether starters write to this log one after another, so that lines with no pid can be told apart
     */
    public static StarterLog of(String log, boolean ofOneSlot, int starterPid) {
        return of(entries(log, ofOneSlot), starterPid);
    }

    /** For the starter that most recently started this process. */
    public static StarterLog ofStarterOf(String log, boolean ofOneSlot, int jobPid) {
        List<Entry> entries = entries(log, ofOneSlot);
        return entries.stream()
                .filter(entry -> entry.message().equals(StarterEvents.STARTED + jobPid))
                .reduce((earlier, later) -> later)
                .map(entry -> of(entries, entry.starterPid()))
                .orElse(SILENT);
    }

    private static StarterLog of(List<Entry> entries, int starterPid) {
        StarterEvents events = new StarterEvents(false);
        for (Entry entry : entries) {
            if (entry.starterPid() == starterPid
                    && BANNER.matcher(entry.message()).matches()) {
                // What came before was an earlier starter with the same pid.
                events = new StarterEvents(true);
            } else if (entry.starterPid() == starterPid) {
                events.add(entry.message());
            }
        }
        return events.outcome();
    }

    private static List<Entry> entries(String log, boolean ofOneSlot) {
        List<Entry> entries = new ArrayList<>();
        int latestStarter = 0;
        for (Matcher line :
                log.lines().map(LINE::matcher).filter(Matcher::matches).toList()) {
            Matcher banner = BANNER.matcher(line.group(2));
            latestStarter = ofOneSlot && banner.matches() ? Integer.parseInt(banner.group(1)) : latestStarter;
            entries.add(
                    new Entry(line.group(1) == null ? latestStarter : Integer.parseInt(line.group(1)), line.group(2)));
        }
        return entries;
    }
}
