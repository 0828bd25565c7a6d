package org.slotmeter.acceptance.node;

/** A Java program for the accuracy table, which holds 150 MiB of arrays for the given number of seconds. */
final class Hoard {
    private static final byte[][] KEPT = new byte[150][];

    private Hoard() {}

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = new byte[1 << 20];
        }
        Thread.sleep(1000 * Long.parseLong(arguments[0]));
    }
}
