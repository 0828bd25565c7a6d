package org.slotmeter.acceptance.released;

import java.nio.file.Path;
import org.slotmeter.acceptance.Shipped;

/** The release that this one must stay compatible with, built from its commit. */
final class Released {
    static final String COMMIT = "2dd510e";

    /** What it stored and sent. {@link RecordRelease} wrote these files, and they never change. */
    static final Path FILES = Path.of("released", COMMIT);

    private static Path tree;

    private Released() {}

    static synchronized Path tree() {
        tree = tree == null ? Path.of(Shipped.succeed("released/build", COMMIT).strip()) : tree;
        return tree;
    }

    static String launcher() {
        return tree().resolve("bin/slotmeter").toString();
    }
}
