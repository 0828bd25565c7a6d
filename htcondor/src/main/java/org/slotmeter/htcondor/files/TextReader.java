package org.slotmeter.htcondor.files;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.LongAds;

/** Reads text events and long-form ads, which a mail may hold together. Indentation and quoting mean nothing. */
final class TextReader {
    private final TextInput in;
    private final ContentsRouter router;
    private final LongAdCollector ads;
    private @Nullable TextEvent event;

    /** Whether the last line was already reported, so that a damaged event costs one message. */
    private boolean skipping;

    TextReader(TextInput in, ContentsRouter router) {
        this.in = in;
        this.router = router;
        this.ads = new LongAdCollector(router);
    }

    void read() throws IOException {
        long number = in.line();
        for (String line; (line = in.readLine()) != null; number++) {
            if (line.length() > TextInput.MAX_LINE_LENGTH) {
                router.problem(number, "line skipped: it is longer than " + TextInput.MAX_LINE_LENGTH + " characters");
            } else {
                accept(unquoted(line), number);
            }
        }
        endEvent();
        ads.end();
    }

    private void accept(String line, long number) {
        if (line.isEmpty()) {
            ads.blankLine();
        } else if (line.equals("...") || line.equals("…")) {
            endEvent();
            if (skipping) {
                ads.discard(); // They were the body of an event whose first line is damaged.
            }
            skipping = false;
        } else if (TextEvent.looksLikeHeader(line)) {
            beginEvent(line, number);
        } else if (event != null) {
            event.add(line, number, in.lineWasEnded());
        } else {
            outsideEvents(line, number);
        }
    }

    private void beginEvent(String line, long number) {
        if (event != null) {
            router.problem(event.line(), "this event has no closing '...', so it may be incomplete");
        }
        endEvent();
        ads.end();
        try {
            event = new TextEvent(line, number, in.lineWasEnded(), router);
            skipping = false;
        } catch (IllegalArgumentException damaged) {
            if (in.lineWasEnded()) {
                router.problem(number, "event skipped: " + damaged.getMessage());
            }
            skipping = true;
        }
    }

    private void outsideEvents(String line, long number) {
        String name = LongAds.assignedName(line);
        if (name != null) {
            ads.assignment(name, line, number);
            // Indented or not, assignments go on a damaged event's body only until an ad's identity shows.
            skipping &= !name.equalsIgnoreCase("ClusterId") && !name.equalsIgnoreCase("Name");
        } else if (line.startsWith("***")) {
            ads.end();
        } else if (!line.startsWith("#") && !line.startsWith("--")) {
            boolean beingWritten = !in.lineWasEnded() && Character.isDigit(line.charAt(0));
            if (!beingWritten && (!skipping || ads.isOpen())) {
                router.problem(number, "skipped, as neither an event nor an attribute: " + excerpt(line));
            }
            skipping = true;
        }
    }

    private void endEvent() {
        if (event != null) {
            router.event(event.finish());
            event = null;
        }
    }

    static String excerpt(String line) {
        return "'" + (line.length() > 60 ? line.substring(0, 60) + "..." : line) + "'";
    }

    private static String unquoted(String line) {
        int start = 0;
        while (start < line.length() && (line.charAt(start) <= ' ' || line.charAt(start) == '>')) {
            start++;
        }
        return line.substring(start).stripTrailing();
    }
}
