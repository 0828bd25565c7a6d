package org.slotmeter.htcondor.accounting;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTCondor release. */
public record Version(int major, int minor, int patch) implements Comparable<Version> {
    /** Stands in where no version is known. */
    public static final Version NEWEST = new Version(Integer.MAX_VALUE, 0, 0);

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");
    private static final Comparator<Version> ORDER = Comparator.comparingInt(Version::major)
            .thenComparingInt(Version::minor)
            .thenComparingInt(Version::patch);

    /** Finds the version in text such as {@code $CondorVersion: 23.9.6 2024-08-08 $}. */
    public static Optional<Version> find(String text) {
        Matcher numbers = NUMBERS.matcher(text);
        return numbers.find()
                ? Optional.of(new Version(
                        Integer.parseInt(numbers.group(1)),
                        Integer.parseInt(numbers.group(2)),
                        Integer.parseInt(numbers.group(3))))
                : Optional.empty();
    }

    /**
     * Whether this release has a change. Series are maintained in parallel, so a change has one first release in
     * each series that it was carried back to, and reaches every release after the last one listed.
     */
    public boolean has(List<Version> firstReleases) {
        return compareTo(Collections.max(firstReleases)) >= 0
                || firstReleases.stream()
                        .anyMatch(first -> first.major == major && first.minor == minor && first.patch <= patch);
    }

    public boolean has(Behaviour behaviour) {
        return compareTo(behaviour.since()) >= 0;
    }

    @Override
    public int compareTo(Version other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
