package org.slotmeter.protocol.model;

/** Makes text that a job chose safe to keep and to print. */
public final class Text {
    /** The longest string that a record carries, in characters. */
    public static final int MAX_LENGTH = 512;

    private Text() {}

    /** Replaces control and direction-changing characters with {@code ?}, and cuts at {@link #MAX_LENGTH}. */
    public static String printable(String text) {
        if (isShortPrintableAscii(text)) {
            return text;
        }
        StringBuilder clean = new StringBuilder();
        text.codePoints().limit(MAX_LENGTH).forEach(c -> clean.appendCodePoint(isPrintable(c) ? c : '?'));
        return clean.toString();
    }

    /** Nearly all text is, and a collector cleans hundreds of thousands of strings a second. */
    private static boolean isShortPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return text.length() <= MAX_LENGTH;
    }

    private static boolean isPrintable(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
