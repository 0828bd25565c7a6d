package org.slotmeter.cli.files;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Text;

/** Shows how far a file has been read, once that takes a while and if standard error is a terminal. */
final class ReadProgress extends FilterInputStream {
    private static final long PERIOD_NANOS = 500_000_000;
    private static final String CLEAR_LINE = "\r\033[K";
    private static final int LONGEST_NAME = 40;

    private final String name;
    private final long size;
    private final PrintWriter err;
    private long done;
    private long lastShown = System.nanoTime();
    private boolean visible;

    /** A size of 0 is unknown. */
    ReadProgress(InputStream in, String name, long size, PrintWriter err) {
        super(in);
        this.name = Text.printable(name.substring(Math.max(0, name.length() - LONGEST_NAME)));
        this.size = size;
        this.err = err;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        done += Math.max(0, count);
        if (System.nanoTime() - lastShown > PERIOD_NANOS) {
            lastShown = System.nanoTime();
            // Text that is being typed or pasted stays small, and must not be written over.
            if (done > MIB && (visible || errorsGoToATerminal())) {
                visible = true;
                String share = size == 0 ? "" : " (" + Math.min(100, done * 100 / size) + "%)";
                err.print(CLEAR_LINE + "reading " + name + ": " + Sizes.format(done) + share);
                err.flush();
            }
        }
        return count;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void close() throws IOException {
        if (visible) {
            err.print(CLEAR_LINE);
            err.flush();
        }
        if (in != System.in) {
            in.close();
        }
    }

    private static boolean errorsGoToATerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException notLinux) {
            return false;
        }
    }
}
