package org.slotmeter.packaging.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slotmeter.agent.kernel.KernelFileFuzzer;
import org.slotmeter.agent.publish.outbox.SpoolFuzzer;
import org.slotmeter.cli.ConfigFuzzer;
import org.slotmeter.protocol.stream.FrameFuzzer;

/** Every input with which {@code make fuzz} has broken a parser. */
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

    static List<Path> findings() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/test/resources/findings"))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("findings")
    void isHarmlessNow(Path finding) {
        Fuzzer fuzzer = FUZZERS.get(finding.getParent().getFileName().toString());
        assertThatCode(() -> fuzzer.accept(Files.readAllBytes(finding))).doesNotThrowAnyException();
    }
}
