package org.slotmeter.cli.daemons;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A few real processes of known size. Each waits on its standard input, so none outlives the demo, however that ends. */
final class DemoWorkloads implements AutoCloseable {
    private static final Map<String, String> SCRIPTS = new TreeMap<>(Map.of(
            "holds-200M",
                    "dd if=/dev/zero bs=200M count=1 2>/dev/null | { head -c 1 >/dev/null; echo ready; read _ <&3; }",
            "reserves-2G", "echo ready; dd bs=2G count=1 of=/dev/null 2>/dev/null",
            "shares-pages", """
                    text=x
                    for _ in $(seq 27); do text=$text$text; done
                    for _ in 1 2 3; do read _ <&3 & done
                    echo ready; wait"""));

    /** What each would ask of HTCondor, in the order of their names. */
    static final List<Long> REQUESTS_MIB = List.of(256L, 2048L, 512L);

    private final List<Process> processes = new ArrayList<>();

    /** Returns once each holds its memory. */
    void start(Path directory) throws IOException {
        Path shell = Path.of("/bin/sh");
        for (Map.Entry<String, String> script : SCRIPTS.entrySet()) {
            // A process takes its name from the file that was run.
            Path named = Files.createSymbolicLink(directory.resolve(script.getKey()), shell);
            processes.add(
                    new ProcessBuilder(named.toString(), "-c", "exec 3<&0\n" + script.getValue() + "\nexit").start());
        }
        for (Process process : processes) {
            if (!"ready".equals(process.inputReader().readLine())) {
                throw new IOException(
                        "a workload did not start: " + process.errorReader().readLine());
            }
        }
    }

    List<Integer> pids() {
        return processes.stream().map(process -> (int) process.pid()).toList();
    }

    @Override
    public void close() throws IOException {
        for (Process process : processes) {
            process.getOutputStream().close();
        }
        processes.forEach(process -> process.onExit().join());
    }
}
