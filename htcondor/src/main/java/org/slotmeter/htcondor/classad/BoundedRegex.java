package org.slotmeter.htcondor.classad;

import static org.slotmeter.htcondor.classad.Value.Special.ERROR;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Locale;

/**
 * Searches with a pattern that a job may have written to take for ever. RE2 never backtracks, so the cost is known
 * beforehand. The price is that look-arounds and back-references give {@code error}.
 */
final class BoundedRegex {
    private static final int MAX_EXPANDED_LENGTH = 50_000;
    private static final Pattern REPEAT_COUNT = Pattern.compile("(\\d{1,4}),?\\}");

    private BoundedRegex() {}

    static Value find(String pattern, String options, String text, Budget budget) {
        long length = pattern.length();
        for (Matcher count = REPEAT_COUNT.matcher(pattern); length <= MAX_EXPANDED_LENGTH && count.find(); ) {
            length *= Math.max(1, Integer.parseInt(count.group(1)));
        }
        if (length > MAX_EXPANDED_LENGTH) {
            return ERROR;
        }
        budget.spend(length * (text.length() + 1));
        String letters = options.toLowerCase(Locale.ROOT);
        int flags = (letters.contains("i") ? Pattern.CASE_INSENSITIVE : 0)
                | (letters.contains("m") ? Pattern.MULTILINE : 0)
                | (letters.contains("s") ? Pattern.DOTALL : 0);
        // RE2/J can loop for ever when it folds the case of some letters outside ASCII.
        boolean ascii = pattern.chars().allMatch(c -> c < 128) && !pattern.contains("\\x{");
        if (!ascii && (letters.contains("i") || pattern.contains("(?"))) {
            return ERROR;
        }
        try {
            return new Value.Bool(Pattern.compile(pattern, flags).matcher(text).find());
        } catch (PatternSyntaxException malformed) {
            return ERROR;
        }
    }
}
