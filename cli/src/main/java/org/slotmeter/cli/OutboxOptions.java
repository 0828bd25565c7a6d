package org.slotmeter.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.publish.Outbox;
import org.slotmeter.agent.publish.outbox.DurableOutbox;
import org.slotmeter.agent.publish.outbox.OutboxConfig;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.security.Tls;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The agent's flags for its state directory and its collectors. */
final class OutboxOptions {
    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Option(
            names = "--collector",
            paramLabel = "HOST:PORT",
            converter = Converters.ToEndpoint.class,
            description = "Send reports to this collector. Repeat it for collectors that share a store.")
    private List<Endpoint> collectors = new ArrayList<>();

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description =
                    "Where the spool and running jobs' peaks are kept. Default: $STATE_DIRECTORY, else under ~/.local/state/slotmeter.")
    private @Nullable Path stateDirectory;

    @Option(
            names = "--spool-limit",
            paramLabel = "SIZE",
            converter = Converters.ToSize.class,
            description = "The most disk that unsent reports may take. Default: 256M.")
    private long spoolBytes = OutboxConfig.DEFAULT_SPOOL_BYTES;

    @Option(names = "--tls", description = "Use TLS, trusting the system's certificate authorities.")
    private boolean tls;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "Use TLS, trusting the authorities in this PEM file.")
    private @Nullable Path ca;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "Use TLS, and prove this node's name with this certificate.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's private key.")
    private @Nullable Path key;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Prove this agent with the first token in this file.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--allow-insecure-network",
            description = "Send to another machine without encryption or without credentials.")
    private boolean insecure;

    Outbox open(Host host) {
        OutboxConfig.Security security =
                new OutboxConfig.Security(tls, ca, Tls.KeyPairFiles.of(certificate, key), tokenFile, insecure);
        return DurableOutbox.open(new OutboxConfig(stateDirectory, instance(), collectors, spoolBytes, security), host);
    }

    /** Two agents on a machine differ in their status port, so each finds its own state again by it. */
    private String instance() {
        OptionSpec listen = command == null ? null : command.findOption("--listen");
        String address = listen == null ? "" : String.valueOf((Object) listen.getValue());
        return address.substring(address.lastIndexOf(':') + 1);
    }
}
