package org.slotmeter.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.slotmeter.protocol.model.Figure;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.Sizes;

/** What the kernel has counted for a process that has waited for all its children. */
public record KernelWork(
        double cpuSeconds, long readBytes, long writtenBytes, long callReadBytes, long callWrittenBytes) {
    /** Added up over some such processes. */
    public static KernelWork of(Lab lab, Set<Integer> pids) {
        long[] sums = new long[11];
        for (int pid : pids) {
            String[] numbers = lab.run("cd /proc/" + pid + "; echo $(cut -d' ' -f14-17 stat) $(cut -d' ' -f2 io)")
                    .split(" ", -1);
            Arrays.setAll(sums, i -> sums[i] + Long.parseLong(numbers[i]));
        }
        return new KernelWork(
                (sums[0] + sums[1] + sums[2] + sums[3]) / 100.0, sums[8], sums[9] - sums[10], sums[4], sums[5]);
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
