package org.slotmeter.htcondor.accounting;

/** The schedd's default rounding of sizes: up to a quarter of their order of magnitude. */
public final class Rounding {
    private Rounding() {}

    public static long roundUp(long value) {
        if (value <= 0) {
            return value;
        }
        int magnitude = (int) (Math.log((double) value / 5) / Math.log(10) + 1);
        double step = Math.pow(10, magnitude) * 25 / 100;
        return (long) (Math.ceil((double) value / step) * step);
    }
}
