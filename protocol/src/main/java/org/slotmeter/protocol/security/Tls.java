package org.slotmeter.protocol.security;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.SlotmeterException;

/** TLS 1.3 and 1.2 for both ends, following the files as they are rotated. */
public final class Tls {
    private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");
    private static final Integer DNS_NAME = 2;

    /** A certificate, with any intermediates after it, and its private key. */
    public record KeyPairFiles(Path certificate, Path key) {
        /** Null if neither file is given. */
        public static @Nullable KeyPairFiles of(@Nullable Path certificate, @Nullable Path key) {
            if (certificate != null && key != null) {
                return new KeyPairFiles(certificate, key);
            }
            if (certificate != null || key != null) {
                throw SlotmeterException.badInput("--tls-cert and --tls-key go together");
            }
            return null;
        }
    }

    private Tls() {}

    /** A server that, given {@code clientCa}, asks for a client certificate and checks any that it gets. */
    public static Supplier<SslContext> server(KeyPairFiles own, @Nullable Path clientCa) {
        return new Reloading<>(files(own, clientCa), () -> {
            List<X509Certificate> chain = Pem.certificates(own.certificate());
            SslContextBuilder builder = SslContextBuilder.forServer(Pem.privateKey(own.key(), chain.get(0)), chain);
            if (clientCa != null) {
                builder.trustManager(Pem.certificates(clientCa)).clientAuth(ClientAuth.OPTIONAL);
            }
            return build(builder);
        });
    }

    /** A client that verifies the server's host name, trusting {@code serverCa} or else the system's authorities. */
    public static Supplier<SslContext> client(@Nullable KeyPairFiles own, @Nullable Path serverCa) {
        return new Reloading<>(files(own, serverCa), () -> {
            SslContextBuilder builder = SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
            if (own != null) {
                List<X509Certificate> chain = Pem.certificates(own.certificate());
                builder.keyManager(Pem.privateKey(own.key(), chain.get(0)), chain);
            }
            if (serverCa != null) {
                builder.trustManager(Pem.certificates(serverCa));
            }
            return build(builder);
        });
    }

    /** The names that a certificate vouches for, in lower case: its DNS names, or else its common name. */
    public static Set<String> namesOf(X509Certificate certificate) {
        Set<String> names = new TreeSet<>();
        try {
            for (List<?> name : requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of())) {
                if (DNS_NAME.equals(name.get(0))) {
                    names.add(name.get(1).toString().toLowerCase(Locale.ROOT));
                }
            }
            if (names.isEmpty()) {
                for (Rdn part :
                        new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                    if (part.getType().equalsIgnoreCase("CN")) {
                        names.add(part.getValue().toString().toLowerCase(Locale.ROOT));
                    }
                }
            }
            return names;
        } catch (CertificateException | InvalidNameException e) {
            return Set.of();
        }
    }

    private static SslContext build(SslContextBuilder builder) {
        try {
            // Connections last for days, so cached sessions would only take memory.
            return builder.protocols(PROTOCOLS).sessionCacheSize(1).build();
        } catch (SSLException e) {
            throw SlotmeterException.badInput("cannot set up TLS", e);
        }
    }

    private static List<Path> files(@Nullable KeyPairFiles own, @Nullable Path ca) {
        List<Path> files = new ArrayList<>();
        if (own != null) {
            files.addAll(List.of(own.certificate(), own.key()));
        }
        if (ca != null) {
            files.add(ca);
        }
        return files;
    }
}
