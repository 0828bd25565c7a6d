package org.slotmeter.protocol.security;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The time in which some certificates can be used.
 *
 * @param file where they are
 */
public record Validity(String file, Instant from, Instant until) {
    public static final Duration USUAL_NOTICE = Duration.ofDays(21);

    /** A chain holds while each of its certificates does. */
    public static Validity ofChain(Object file, List<X509Certificate> chain) {
        return new Validity(file.toString(), Collections.max(starts(chain)), Collections.min(ends(chain)));
    }

    /** A file of authorities may keep an old one beside its successor. */
    static Validity ofAny(Path file, List<X509Certificate> authorities) {
        return new Validity(file.toString(), Collections.min(starts(authorities)), Collections.max(ends(authorities)));
    }

    /** Such as {@code expired at 2026-03-01T08:00:00Z}; empty while it holds. */
    public Optional<String> lapse(Instant now) {
        return now.isAfter(until)
                ? Optional.of("expired at " + until)
                : now.isBefore(from) ? Optional.of("is not valid until " + from) : Optional.empty();
    }

    public Optional<String> fault(Instant now) {
        return lapse(now).map(lapse -> file + ": the certificate " + lapse);
    }

    /** Empty unless it holds now and will not for long. */
    public Optional<String> warning(Instant now, Duration notice) {
        return lapse(now).isEmpty() && now.plus(notice).isAfter(until)
                ? Optional.of(file + ": the certificate expires at " + until)
                : Optional.empty();
    }

    private static List<Instant> starts(List<X509Certificate> all) {
        return all.stream().map(each -> each.getNotBefore().toInstant()).toList();
    }

    private static List<Instant> ends(List<X509Certificate> all) {
        return all.stream().map(each -> each.getNotAfter().toInstant()).toList();
    }
}
