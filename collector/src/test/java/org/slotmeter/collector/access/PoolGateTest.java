package org.slotmeter.collector.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.slotmeter.fixtures.Jobs;
import org.slotmeter.protocol.http.Gate;
import org.slotmeter.protocol.http.Scope;

class PoolGateTest {
    private Instant now = Jobs.START;
    private final SignIn signIn = new SignIn(
            "X-User",
            Set.of(address("192.0.2.7")),
            null,
            "@example.org",
            Set.of("root"),
            Map.of(),
            URI.create("https://pool/x/"),
            Duration.ofDays(2));
    private final Passes passes = new Passes(new byte[32], signIn, () -> now);
    private final PoolGate gate = new PoolGate(signIn, passes, null);

    private static InetAddress address(String literal) {
        return NetUtil.createInetAddressFromIpAddressString(literal);
    }

    private Scope scopeOf(String peer, String uri, String token, String... users) {
        return gate.admit(new Gate.Caller(
                        address(peer), uri, name -> name.equals("X-User") ? List.of(users) : List.of(), token))
                .scope();
    }

    private Scope following(String url) {
        return scopeOf("192.0.2.7", url.substring("https://pool/x".length()), "", "root");
    }

    @Test
    void aNameIsBelievedOnlyOnceFromTheProxyAndOutsideTheOpenPaths() {
        assertThat(scopeOf("192.0.2.7", "/", "", "ada@example.org"))
                .extracting(Scope::role, Scope::name)
                .containsExactly(Scope.Role.OWNER, "ada");
        assertThat(scopeOf("192.0.2.7", "/", "", "root@example.net").role()).isEqualTo(Scope.Role.OWNER);
        assertThat(List.of(
                        scopeOf("192.0.2.8", "/", "", "root"),
                        scopeOf("192.0.2.7", "/", "", "root", "ada"),
                        scopeOf("192.0.2.7", "/", "", "@example.org"),
                        scopeOf("192.0.2.7", "/", ""),
                        scopeOf("192.0.2.7", "/open/api/v1/jobs", "", "root"),
                        scopeOf("192.0.2.7", "/open/../v1/jobs", "", "root")))
                .containsOnly(Scope.NOTHING);
    }

    @Test
    void aLinkServesOnePurposeAndOneSubjectUntilItExpires() {
        String url = passes.toJob("root").orElseThrow().url();
        String pass = url.replaceAll(".*/job/|/$", "");
        String forAnother =
                passes.toJob("other").orElseThrow().url().replaceAll("\\.[^.]+$", url.substring(url.lastIndexOf('.')));

        assertThat(following(url)).isEqualTo(Scope.of(Scope.Role.LINK, "root"));
        assertThat(List.of(
                        following(forAnother),
                        following(url.replace("/job/", "/mail/")),
                        following(url.replaceFirst("\\.1", ".2")),
                        scopeOf("192.0.2.8", "/", pass)))
                .containsOnly(Scope.NOTHING);
        now = now.plus(Duration.ofDays(2));
        assertThat(following(url)).isEqualTo(Scope.NOTHING);
    }

    @Test
    void aLoopbackProxyNeedsAToken() {
        assertThatThrownBy(() -> new SignIn(
                        "X-User", Set.of(address("127.0.0.1")), null, "", Set.of(), Map.of(), null, Duration.ofDays(1)))
                .hasMessageContaining("--proxy-tokens");
    }
}
