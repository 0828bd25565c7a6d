package org.slotmeter.htcondor.classad;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads ads in the long form, one {@code Name = expression} a line. A blank line or a history file's {@code ***}
 * banner ends an ad. A line that is no assignment is skipped, so that one damaged line costs nothing else.
 */
public final class LongAds {
    private static final Pattern ASSIGNMENT = Pattern.compile("\uFEFF?\\s*+([A-Za-z_]\\w*+)\\s*+=(.*)", Pattern.DOTALL);

    private LongAds() {}

    public static List<ClassAd> parseAll(String text) {
        List<ClassAd> ads = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        for (String line : (text + "\n\n").lines().toList()) {
            if (!line.isBlank() && !line.startsWith("***")) {
                lines.add(line);
            } else if (!lines.isEmpty()) {
                ads.add(fromLines(lines));
                lines.clear();
            }
        }
        return ads;
    }

    /** For a file that holds one ad, where blank lines mean nothing. */
    public static ClassAd parseOne(String text) {
        return fromLines(text.lines().toList());
    }

    private static ClassAd fromLines(List<String> lines) {
        Map<String, String> sources = new HashMap<>();
        for (String line : lines) {
            Matcher assignment = ASSIGNMENT.matcher(line);
            if (assignment.matches()) {
                sources.put(assignment.group(1).toLowerCase(Locale.ROOT), assignment.group(2));
            }
        }
        return new ClassAd(sources);
    }
}
