package org.slotmeter.protocol.stream;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.X509Certificate;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.security.Tls;

/** What an agent showed: the names in a certificate that TLS has verified, a token, both or neither. */
final class Credentials {
    private final StreamServer.Access access;
    private final @Nullable Set<String> certifiedNames;
    private final String token;

    Credentials(StreamServer.Access access, Channel channel, String token) {
        this.access = access;
        this.certifiedNames = certifiedNames(channel.pipeline().get(SslHandler.class));
        this.token = token;
    }

    /** Why they do not admit this node now. Asked again at each frame, so that a withdrawn token stops working. */
    Optional<String> objectionTo(String node) {
        if (certifiedNames != null) {
            return speaksFor(node)
                    ? Optional.empty()
                    : Optional.of("the certificate is for " + certifiedNames + ", not for the node '" + node + "'");
        }
        Predicate<String> tokens = access.tokens();
        if (tokens != null && token.isEmpty()) {
            return Optional.of("this collector wants a token (--token-file)"
                    + (access.certificates() ? " or a client certificate" : ""));
        }
        if (tokens != null) {
            return tokens.test(token)
                    ? Optional.empty()
                    : Optional.of("the token is not one of this collector's agent tokens");
        }
        return access.certificates()
                ? Optional.of("this collector wants a client certificate (--tls-cert) from its own authority")
                : Optional.empty();
    }

    boolean speaksFor(String node) {
        return certifiedNames == null || certifiedNames.contains(node.toLowerCase(Locale.ROOT));
    }

    private static @Nullable Set<String> certifiedNames(@Nullable SslHandler tls) {
        try {
            return tls == null
                    ? null
                    : Tls.namesOf((X509Certificate) tls.engine().getSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException noCertificate) {
            return null;
        }
    }
}
