package org.slotmeter.agent.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.slotmeter.protocol.model.Sizes.KIB;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A command that this process starts. Java's own process API would re-encode its arguments, leave signals blocked in
 * it, hide whether a signal ended it, and reap it before it could be read.
 */
public final class OwnChild {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final short POSIX_SPAWN_SETSIGMASK = 8;
    private static final int P_PID = 1;
    private static final int WEXITED_WNOWAIT = 4 | 0x01000000;
    private static final int ENOENT = 2;
    private static final int EINTR = 4;

    /** Larger than any of the C structures used here. */
    private static final int STRUCTURE_BYTES = 1024;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    /**
     * How it ended, with the counters of all the descendants that were waited for.
     *
     * @param highWaterBytes the most RSS of any one of them; 0 if unknown
     */
    public record Exit(int waitStatus, long cpuMillis, long majorFaults, long highWaterBytes) {
        /** As a shell gives it: 128 plus the signal, if one ended it. */
        public int status() {
            int signal = waitStatus & 0x7f;
            return signal == 0 ? waitStatus >> 8 & 0xff : 128 + signal;
        }
    }

    private final int pid;
    private boolean reaped;

    private OwnChild(int pid) {
        this.pid = pid;
    }

    private static native int prctl(int option, long a, long b, long c, long d);

    private static native int posix_spawnattr_init(byte[] attributes);

    private static native int posix_spawnattr_setflags(byte[] attributes, short flags);

    private static native int posix_spawnp(
            int[] pid, Pointer program, Pointer actions, byte[] attributes, Pointer arguments, Pointer environment);

    private static native int waitid(int type, int pid, byte[] info, int options);

    private static native int wait4(int pid, int[] status, int options, long[] usage);

    private static native int kill(int pid, int signal);

    /**
     * Starts it with this process's streams and environment. Its orphans become this process's children.
     *
     * @param words each character stands for one byte
     */
    @SuppressWarnings("NullAway") // C takes a null pointer for "no file actions".
    public static OwnChild start(List<String> words) throws IOException {
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
        byte[] attributes = new byte[STRUCTURE_BYTES];
        posix_spawnattr_init(attributes);
        posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK);
        StringArray arguments = new StringArray(words.toArray(String[]::new), ISO_8859_1.name());
        Pointer environment =
                NativeLibrary.getProcess().getGlobalVariableAddress("environ").getPointer(0);
        int[] pid = new int[1];
        int error = posix_spawnp(pid, arguments.getPointer(0), null, attributes, arguments, environment);
        if (error != 0) {
            throw error == ENOENT
                    ? new FileNotFoundException("command not found")
                    : new IOException(Syscalls.strerror(error));
        }
        return new OwnChild(pid[0]);
    }

    /** This process's last arguments, as the bytes that it was given, whatever the locale. */
    public static List<String> lastOwnArguments(int count) {
        byte[] line = requireNonNull(KernelFile.bytes(Path.of("/proc/self/cmdline")));
        List<String> words = List.of(new String(line, 0, line.length - 1, ISO_8859_1).split("\0", -1));
        return words.subList(words.size() - count, words.size());
    }

    public static boolean isInTerminalsForeground() {
        String stat = requireNonNull(KernelFile.text(Path.of("/proc/self/stat")));
        String[] fromState = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return fromState[2].equals(fromState[5]); // Its process group, and the terminal's.
    }

    public int pid() {
        return pid;
    }

    public synchronized void signal(int number) {
        if (!reaped) {
            kill(pid, number);
        }
    }

    /** Returns once it has ended, and leaves it a zombie. */
    public void awaitExit() {
        while (waitid(P_PID, pid, new byte[STRUCTURE_BYTES], WEXITED_WNOWAIT) < 0 && Native.getLastError() == EINTR) {
            // A signal that was passed on interrupted the wait.
        }
    }

    public synchronized Exit reap() {
        int[] status = new int[1];
        long[] usage = new long[18];
        wait4(pid, status, 0, usage);
        reaped = true;
        // A child starts with its parent's high-water mark, so only a higher one is its own.
        long inherited =
                Counters.of(KernelFile.text(Path.of("/proc/self/status"))).orZero("VmHWM");
        long highWater = usage[4] * KIB;
        return new Exit(
                status[0],
                (usage[0] + usage[2]) * 1000 + (usage[1] + usage[3]) / 1000,
                usage[9],
                highWater > inherited ? highWater : 0);
    }
}
