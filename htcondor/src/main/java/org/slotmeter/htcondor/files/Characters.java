package org.slotmeter.htcondor.files;

import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * A file's text, by character or by line, with line numbers. Every kind of line end is {@code \n}, a no-break space is
 * a space, and byte-order marks are gone.
 */
final class Characters {
    static final int HEAD_LENGTH = 1 << 16;
    static final int MAX_LINE_LENGTH = 1 << 20;

    private final Reader reader;
    private final char[] buffer = new char[HEAD_LENGTH * 2];
    private int position;
    private int limit;
    private long line = 1;
    private boolean afterReturn;
    private boolean lineWasEnded;
    private @Nullable String failure;

    Characters(Reader reader) {
        this.reader = reader;
    }

    /** The beginning of the text, which stays unread. */
    String head() throws IOException {
        boolean more = true;
        while (more && limit < HEAD_LENGTH) {
            more = append();
        }
        return new String(buffer, 0, Math.min(limit, HEAD_LENGTH));
    }

    /** The line that the next character is on. */
    long line() {
        return line;
    }

    /** Why a compressed file ended early, if it did. */
    @Nullable
    String failure() {
        return failure;
    }

    /** False for a last line that its writer may not have finished. */
    boolean lineWasEnded() {
        return lineWasEnded;
    }

    void skip(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            read();
        }
    }

    /** The next character, or -1. */
    int read() throws IOException {
        if (position == limit && !refill()) {
            return -1;
        }
        char next = buffer[position++];
        if (next == '\n') {
            line++;
        }
        return next;
    }

    /** Null at the end. A line over the limit is cut, but stays longer than the limit. */
    @Nullable
    String readLine() throws IOException {
        String text = null;
        lineWasEnded = false;
        while (!lineWasEnded && (position < limit || refill())) {
            int end = position;
            while (end < limit && buffer[end] != '\n') {
                end++;
            }
            if (text == null || text.length() <= MAX_LINE_LENGTH) {
                String piece = new String(buffer, position, end - position);
                text = text == null ? piece : text + piece;
            }
            lineWasEnded = end < limit;
            position = lineWasEnded ? end + 1 : end;
        }
        line += lineWasEnded ? 1 : 0;
        return text;
    }

    private boolean refill() throws IOException {
        position = 0;
        limit = 0;
        boolean more = true;
        while (more && limit == 0) {
            more = append();
        }
        return more;
    }

    private boolean append() throws IOException {
        int count;
        try {
            count = failure == null ? reader.read(buffer, limit, buffer.length - limit) : -1;
        } catch (EOFException | ZipException damaged) {
            failure = requireNonNullElse(damaged.getMessage(), "it ends too soon");
            return false;
        }
        int kept = limit;
        for (int i = limit; i < limit + count; i++) {
            char next = buffer[i];
            if (next != '\uFEFF' && !(afterReturn && next == '\n')) {
                buffer[kept++] = next == '\r' ? '\n' : next == '\u00A0' ? ' ' : next;
            }
            afterReturn = next == '\r';
        }
        limit = kept;
        return count >= 0;
    }
}
