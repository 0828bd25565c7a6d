package org.slotmeter.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slotmeter.protocol.SlotmeterException;

/** The tokens in a file: one to a line, with blank lines and {@code #} comments skipped. */
public final class Tokens {
    private static final Pattern SYNTAX = Pattern.compile("[!-~]{16,256}");

    /** Digests, so that the time a look-up takes says nothing about a token. */
    private final Set<String> digests;

    private Tokens(Set<String> digests) {
        this.digests = digests;
    }

    /** The tokens that a server accepts. */
    public static Tokens read(Path file) {
        return new Tokens(lines(file).stream().map(Tokens::digest).collect(Collectors.toSet()));
    }

    /** The token that a client presents: the file's first. */
    public static String readFirst(Path file) {
        return lines(file).get(0);
    }

    public boolean contains(String token) {
        return digests.contains(digest(token));
    }

    public boolean overlaps(Tokens other) {
        return !Collections.disjoint(digests, other.digests);
    }

    private static List<String> lines(Path file) {
        List<String> tokens = new ArrayList<>();
        List<String> lines = SecretFiles.read(file).lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            if (!SYNTAX.matcher(line).matches()) {
                throw SlotmeterException.badInput(file + ":" + (i + 1)
                        + ": a token is 16 to 256 ASCII characters with no space; make one with: openssl rand -hex 32");
            }
            tokens.add(line);
        }
        if (tokens.isEmpty()) {
            throw SlotmeterException.badInput(file + ": holds no token; make one with: openssl rand -hex 32");
        }
        return tokens;
    }

    private static String digest(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
