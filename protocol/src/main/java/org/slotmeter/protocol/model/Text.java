package org.slotmeter.protocol.model;

/** Makes text that a job chose safe to keep and to print. */
public final class Text {
    /** The longest string that a record carries, in characters. */
    public static final int MAX_LENGTH = 512;

    private Text() {}

    /** Replaces control and direction-changing characters with {@code ?}, and cuts at {@link #MAX_LENGTH}. */
    public static String printable(String text) {
        StringBuilder clean = new StringBuilder();
        text.codePoints().limit(MAX_LENGTH).forEach(c -> clean.appendCodePoint(isPrintable(c) ? c : '?'));
        return clean.toString();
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
