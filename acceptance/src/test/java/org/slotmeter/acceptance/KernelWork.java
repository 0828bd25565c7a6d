package org.slotmeter.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Map;
import java.util.stream.Stream;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** What the kernel has counted for a process that has waited for all its children. */
public record KernelWork(
        double cpuSeconds, long readBytes, long writtenBytes, long callReadBytes, long callWrittenBytes) {
    public static KernelWork of(Lab lab, int pid) {
        long[] numbers = Stream.of(lab.run("cd /proc/" + pid + "; echo $(cut -d' ' -f14-17 stat) $(cut -d' ' -f2 io)")
                        .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new KernelWork(
                (numbers[0] + numbers[1] + numbers[2] + numbers[3]) / 100.0,
                numbers[8],
                numbers[9] - numbers[10],
                numbers[4],
                numbers[5]);
    }

    /** Within 3%, and the little that the tools which start a job add to it. */
    public void assertMatches(Sample sample) {
        assertThat(sample.decimal(Figure.CPU_USER) + sample.decimal(Figure.CPU_SYSTEM))
                .as("CPU")
                .isCloseTo(cpuSeconds, within(cpuSeconds * 0.03 + 0.1));
        Map.of(
                        Figure.IO_READ,
                        readBytes,
                        Figure.IO_WRITTEN,
                        writtenBytes,
                        Figure.CALL_READ,
                        callReadBytes,
                        Figure.CALL_WRITTEN,
                        callWrittenBytes)
                .forEach((figure, bytes) -> assertThat(sample.get(figure))
                        .as(figure.path())
                        .isCloseTo(bytes, within(bytes * 3 / 100 + Sizes.MIB)));
    }
}
