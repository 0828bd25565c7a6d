package org.slotmeter.cli.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;

/** What standard output is shown on. */
public final class Terminal {
    private static final int NARROWEST = 40;

    private Terminal() {}

    /** From {@code COLUMNS}, which the launcher sets on a terminal. A pipe has no limit. */
    static int columns() {
        String columns = requireNonNullElse(System.getenv("COLUMNS"), "");
        return columns.matches("[1-9]\\d{0,4}") ? Math.max(NARROWEST, Integer.parseInt(columns)) : Integer.MAX_VALUE;
    }

    /** The columns that text takes: East Asian characters and emoji take two, and combining marks none. */
    static int widthOf(String text) {
        return text.codePoints().map(Terminal::widthOf).sum();
    }

    private static int widthOf(int character) {
        if (character < 0x300) {
            return 1;
        }
        if (Character.getType(character) == Character.NON_SPACING_MARK) {
            return 0;
        }
        return (character >= 0x2e80 && character <= 0xa4cf)
                        || (character >= 0xac00 && character <= 0xd7a3)
                        || (character >= 0xff01 && character <= 0xff60)
                        || character >= 0x1f300
                ? 2
                : 1;
    }

    /** Cuts text that is too wide, and says so with three dots. */
    public static String shortened(String text, int width) {
        if (widthOf(text) <= width) {
            return text;
        }
        int end = 0;
        for (int used = 3; (used += widthOf(text.codePointAt(end))) <= width; ) {
            end = text.offsetByCodePoints(end, 1);
        }
        return text.substring(0, end) + "...";
    }

    /** Breaks text between words. A word that is wider than a line gets a line of its own. */
    static List<String> wrapped(String text, int width) {
        List<String> lines = new ArrayList<>();
        String line = null;
        for (String word : text.split(" ", -1)) {
            if (line != null && widthOf(line) + 1 + widthOf(word) > width) {
                lines.add(line);
                line = null;
            }
            line = line == null ? word : line + " " + word;
        }
        lines.add(requireNonNull(line));
        return lines;
    }
}
