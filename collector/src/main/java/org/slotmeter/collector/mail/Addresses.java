package org.slotmeter.collector.mail;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.security.Reloading;
import org.slotmeter.protocol.security.SecretFiles;

/** Finds an owner's address: in the site's file, which is read again when it changes, or else at its domain. */
final class Addresses {
    /** Narrower than the standard allows, so that no name can make a second recipient or a route. */
    private static final Pattern ADDRESS = Pattern.compile("[\\w+'-][\\w.+'-]{0,63}@[A-Za-z0-9][A-Za-z0-9.-]{0,252}");

    private static final String NOBODY = "-";

    private final Supplier<Map<String, String>> listed;
    private final @Nullable String domain;

    Addresses(@Nullable Path file, @Nullable String domain) {
        this.listed = file == null ? Map::of : new Reloading<>(List.of(file), () -> read(file));
        this.domain = domain;
    }

    static boolean isAddress(String text) {
        return ADDRESS.matcher(text).matches() && !text.contains("..") && !text.endsWith(".");
    }

    static Map<String, String> read(Path file) {
        Map<String, String> addresses = new HashMap<>();
        for (SecretFiles.Line line : SecretFiles.lines(file)) {
            String[] words = line.text().split("\\s+", -1);
            if (words.length != 2 || !(words[1].equals(NOBODY) || isAddress(words[1]))) {
                throw SlotmeterException.badInput(file + ":" + line.number()
                        + ": expected an owner and an address, or an owner and - for no mail");
            }
            if (addresses.put(words[0], words[1]) != null) {
                throw SlotmeterException.badInput(file + ":" + line.number() + ": this owner is listed twice");
            }
        }
        return addresses;
    }

    Optional<String> of(String owner) {
        return Optional.of(listed.get().getOrDefault(owner, domain == null ? NOBODY : owner + "@" + domain))
                .filter(Addresses::isAddress);
    }
}
