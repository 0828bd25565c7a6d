package org.slotmeter.collector;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotmeter.collector.store.Store;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.http.HttpServer;
import org.slotmeter.protocol.security.Reloading;
import org.slotmeter.protocol.security.Tls;
import org.slotmeter.protocol.security.Tokens;
import org.slotmeter.protocol.stream.StreamServer;

/** Turns the security settings into the checks of the two ports. Agents and readers share no credential. */
final class Gate {
    private static final int MAX_HTTP_CONNECTIONS = 256;
    private static final Duration HTTP_TIMEOUT = Duration.ofSeconds(20);

    private Gate() {}

    static StreamServer.Access forAgents(CollectorConfig.Security security) {
        Tls.KeyPairFiles certificate = security.certificate();
        return new StreamServer.Access(
                certificate == null ? null : Tls.server(certificate, security.agentCa()),
                tokensIn(security.agentTokens()),
                security.agentCa() != null);
    }

    /** A port that any local user may read anyway stays plain HTTP, so that {@code curl} and the commands just work. */
    static HttpServer.Options forReaders(CollectorConfig config) {
        CollectorConfig.Security security = config.security();
        Path readerFile = security.readerTokens();
        Path agentFile = security.agentTokens();
        if (readerFile != null && agentFile != null && Tokens.read(readerFile).overlaps(Tokens.read(agentFile))) {
            throw SlotmeterException.badInput(
                    readerFile + " and " + agentFile + " share a token, which would let every worker read the pool");
        }
        Predicate<String> readers = tokensIn(readerFile);
        Predicate<String> agents = tokensIn(agentFile);
        Tls.KeyPairFiles certificate = readers == null && config.http().isLoopback() ? null : security.certificate();
        return new HttpServer.Options(
                certificate == null ? null : Tls.server(certificate, null),
                readers == null || agents == null ? readers : readers.and(agents.negate()),
                Store.READERS,
                MAX_HTTP_CONNECTIONS,
                HTTP_TIMEOUT);
    }

    private static @Nullable Predicate<String> tokensIn(@Nullable Path file) {
        if (file == null) {
            return null;
        }
        Reloading<Tokens> tokens = new Reloading<>(List.of(file), () -> Tokens.read(file));
        return token -> tokens.get().contains(token);
    }
}
