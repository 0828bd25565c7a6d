package org.slotmeter.acceptance.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slotmeter.acceptance.ManualPage;
import org.slotmeter.acceptance.Packages;

/** From a machine without slotmeter: the .rpm's whole life, and then docs/setup.md as it is written. */
@Tag("node")
@Order(Integer.MAX_VALUE)
@TestMethodOrder(MethodOrderer.MethodName.class)
class SetupIT {
    @RegisterExtension
    static final LabNode node = LabNode.NODE;

    /** With it an installation archives no classes, which is slow under emulation. */
    private static final String QUICKLY = "export SLOTMETER_JAVA_OPTS=-Xshare:off\n";

    @BeforeEach
    void removeEveryTrace() {
        node.run(
                "dpkg --purge slotmeter; rm -rf /etc/slotmeter /var/lib/slotmeter* /root/setup; userdel slotmeter || true; mkdir /root/setup");
    }

    @Test
    void rpmInstallsAndRemovesThePackageWithItsScripts() {
        node.put(Packages.file(Packages.directory(), ".rpm"), "/root/setup/slotmeter.rpm");
        // Debian's rpm knows of none of the packages that are there.
        node.run(QUICKLY + "rpm --nodeps -i /root/setup/slotmeter.rpm");

        assertThat(node.run(
                        "rpm -V --nodeps slotmeter; systemctl is-enabled slotmeter-agent slotmeter-collector || true; ps -o user= "
                                + LabNode.AGENT_PID))
                .isEqualTo("enabled\ndisabled\nslotmeter");
        assertThat(node.run("curl -fsS 127.0.0.1:9670/healthz")).isEqualTo("ok");

        node.run("rpm -e slotmeter");
        assertThat(
                        node.run(
                                "ls -d /usr/share/slotmeter /usr/bin/slotmeter /etc/systemd/system/*/slotmeter* 2>/dev/null || true; pgrep -a java || true"))
                .isEmpty();
    }

    @Test
    void theSetupPageGivesASecuredPoolWithItsHistory() throws IOException {
        String id = node.submit("arguments = anon 1 10");
        node.exitCodeOf(id);
        // The guest has no package lists, which its choice of a suite would need.
        node.run("sed -i /Default-Release/d /etc/apt/apt.conf.d/*");
        node.put(Packages.deb(), "/root/setup/" + Packages.deb().getFileName());

        String output = node.run(QUICKLY + "cd /root/setup\n" + ManualPage.commandsOf("setup.md"));

        assertThat(output)
                .contains("settings are valid", "Imported from HTCondor's history")
                .containsPattern("Imported [1-9]\\d* runs? into /var/lib/slotmeter-collector/collector.db");
        String ask = "curl -fsS --cacert /root/setup/ca.pem https://node:9672/v1/nodes";
        node.patiently()
                .untilAsserted(() -> assertThat(node.run(ask + " -u reader:$(cat /root/setup/reader.token)"))
                        .contains("\"kind\":\"certificate\"", "{\"name\":\"startd\",\"state\":\"ok\""));
        assertThat(node.succeeds(ask)).isFalse();
    }
}
