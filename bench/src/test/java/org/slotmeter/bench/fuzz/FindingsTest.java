package org.slotmeter.bench.fuzz;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slotmeter.agent.kernel.KernelFileFuzzer;
import org.slotmeter.agent.publish.outbox.SpoolFuzzer;
import org.slotmeter.cli.ConfigFuzzer;
import org.slotmeter.protocol.stream.FrameFuzzer;

/** Gives each fuzzer an empty input, and every input with which {@code make fuzz} has broken its parser. */
class FindingsTest {
    private interface Fuzzer {
        void accept(byte[] input) throws IOException;
    }

    private static final Map<String, Fuzzer> FUZZERS = Map.of(
            "classad",
            ClassAdFuzzer::fuzzerTestOneInput,
            "event-log",
            EventLogFuzzer::fuzzerTestOneInput,
            "kernel",
            KernelFileFuzzer::fuzzerTestOneInput,
            "frames",
            FrameFuzzer::fuzzerTestOneInput,
            "spool",
            SpoolFuzzer::fuzzerTestOneInput,
            "config",
            ConfigFuzzer::fuzzerTestOneInput);

    static Set<String> targets() {
        return new TreeSet<>(FUZZERS.keySet());
    }

    @ParameterizedTest
    @MethodSource("targets")
    void areHarmless(String target) {
        Fuzzer fuzzer = FUZZERS.get(target);
        assertThatCode(() -> fuzzer.accept(new byte[0])).doesNotThrowAnyException();
        for (File finding :
                requireNonNullElse(new File("src/test/resources/findings", target).listFiles(), new File[0])) {
            assertThatCode(() -> fuzzer.accept(Files.readAllBytes(finding.toPath())))
                    .as(finding.getName())
                    .doesNotThrowAnyException();
        }
    }
}
