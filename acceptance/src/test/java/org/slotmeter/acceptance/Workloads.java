package org.slotmeter.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** The lab's programs of known size, built for this machine. */
public final class Workloads {
    public static final String WORKLOAD = compile("workload");
    public static final String ODDJOB = compile("oddjob");
    static final String PROBE = compile("probe");

    private Workloads() {}

    private static String compile(String name) {
        String program = Shipped.WORK.resolve(name).toString();
        Shipped.Result result =
                Shipped.execute("", List.of("gcc", "-O2", "-static", "-pthread", "-o", program, "lab/" + name + ".c"));
        assertThat(result.status()).as(result.err()).isZero();
        return program;
    }
}
