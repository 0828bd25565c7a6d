package org.slotmeter.cli;

import java.io.PrintWriter;
import org.slotmeter.protocol.model.Text;

/** Sentences for a terminal. */
final class Prose {
    private static final int WIDTH = 100;

    private Prose() {}

    /** Wraps between words. The first line begins with its own prefix. */
    static void print(PrintWriter out, String firstPrefix, String prefix, String text) {
        StringBuilder line = new StringBuilder(firstPrefix);
        String separator = "";
        for (String word : text.split(" ", -1)) {
            if (!separator.isEmpty() && line.length() + 1 + word.length() > WIDTH) {
                out.println(line);
                line = new StringBuilder(prefix);
                separator = "";
            }
            line.append(separator).append(Text.printable(word));
            separator = " ";
        }
        out.println(line);
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
