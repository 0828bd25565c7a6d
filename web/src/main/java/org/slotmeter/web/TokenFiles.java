package org.slotmeter.web;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.security.Reloading;
import org.slotmeter.protocol.security.Tokens;

/** Checks tokens against a file, which is read again when it changes. */
public final class TokenFiles {
    private TokenFiles() {}

    /** Null with no file, which lets anyone in. */
    public static @Nullable Predicate<String> accepting(@Nullable Path file) {
        if (file == null) {
            return null;
        }
        Reloading<Tokens> tokens = new Reloading<>(List.of(file), () -> Tokens.read(file));
        return token -> tokens.get().contains(token);
    }
}
