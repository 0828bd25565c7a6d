package org.slotmeter.collector.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Labelled;

/** Makes and checks passes: a subject and a time of expiry, signed for one purpose. None is stored. */
public final class Passes {
    /** The proxy lets this prefix through without signing anyone in, and the collector believes no user's name under it. */
    static final String OPEN = "/open/";

    private static final Duration TOKEN_LIFE = Duration.ofDays(30);
    private static final Duration MAIL_LINK_LIFE = Duration.ofDays(365);
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    /** Its label is the part of the path after {@link #OPEN}. */
    enum Purpose implements Labelled {
        JOB,
        MAIL,
        API
    }

    /**
     * A way in.
     *
     * @param token null where the URL holds it
     */
    public record Pass(String url, @Nullable String token, Instant expiresAt) {}

    private final SecretKeySpec key;
    private final SignIn settings;
    private final InstantSource clock;

    public Passes(byte[] key, SignIn settings, InstantSource clock) {
        this.key = new SecretKeySpec(key, "HmacSHA256");
        this.settings = settings;
        this.clock = clock;
    }

    /** The collector's own page; empty with no public URL, as are all the passes. */
    public Optional<String> home() {
        return Optional.ofNullable(settings.publicUrl())
                .map(url -> url.toASCIIString().replaceFirst("/+$", ""));
    }

    public Optional<Pass> toJob(String jobKey) {
        return link(Purpose.JOB, jobKey, settings.linkLife());
    }

    public Optional<Pass> toMailChoice(String owner) {
        return link(Purpose.MAIL, owner, MAIL_LINK_LIFE);
    }

    /** For the command line. It stands for the user, with whatever role they have when it is used. */
    public Optional<Pass> forCommands(String user) {
        Instant expiry = expiryAfter(TOKEN_LIFE);
        return home().map(home -> new Pass(home + OPEN + Purpose.API.label(), sign(Purpose.API, user, expiry), expiry));
    }

    private Optional<Pass> link(Purpose purpose, String subject, Duration life) {
        Instant expiry = expiryAfter(life);
        return home().map(home ->
                new Pass(home + OPEN + purpose.label() + "/" + sign(purpose, subject, expiry) + "/", null, expiry));
    }

    /** Rounded, so that an alert that is repeated keeps its link for a while. */
    private Instant expiryAfter(Duration life) {
        return clock.instant().plus(life).truncatedTo(life.toDays() > 0 ? ChronoUnit.HOURS : ChronoUnit.SECONDS);
    }

    private String sign(Purpose purpose, String subject, Instant expiry) {
        String claim = BASE64.encodeToString(subject.getBytes(UTF_8)) + "." + expiry.getEpochSecond();
        return claim + "." + signature(purpose, claim);
    }

    /** Empty unless it was made here, for this purpose, and has not expired. */
    Optional<String> subjectOf(Purpose purpose, String pass) {
        String[] parts = pass.split("\\.", -1);
        boolean genuine = parts.length == 3
                && MessageDigest.isEqual(
                        signature(purpose, parts[0] + "." + parts[1]).getBytes(UTF_8), parts[2].getBytes(UTF_8));
        return genuine && Long.parseLong(parts[1]) > clock.instant().getEpochSecond()
                ? Optional.of(new String(Base64.getUrlDecoder().decode(parts[0]), UTF_8))
                : Optional.empty();
    }

    private String signature(Purpose purpose, String claim) {
        try {
            Mac mac = Mac.getInstance(key.getAlgorithm());
            mac.init(key);
            return BASE64.encodeToString(mac.doFinal((purpose.label() + " " + claim).getBytes(UTF_8)));
        } catch (GeneralSecurityException everyJavaHasIt) {
            throw new IllegalStateException(everyJavaHasIt);
        }
    }
}
