package org.slotmeter.agent.kernel;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's privileges, from {@code CapEff: 0000000000080004} in its status. See capabilities(7). */
public final class Capabilities {
    private static final Pattern EFFECTIVE = Pattern.compile("\nCapEff:\\s+([0-9a-f]{1,16})");
    private static final Map<String, Integer> NEEDED = Map.of("CAP_DAC_READ_SEARCH", 2, "CAP_SYS_PTRACE", 19);

    private Capabilities() {}

    /** Those that it lacks to read other users' processes and scratch directories. */
    public static List<String> missing() {
        Matcher line = EFFECTIVE.matcher(requireNonNullElse(KernelFile.text(Path.of("/proc/self/status")), ""));
        long held = line.find() ? Long.parseUnsignedLong(line.group(1), 16) : 0;
        return NEEDED.entrySet().stream()
                .filter(needed -> (held >> needed.getValue() & 1) == 0)
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }
}
