package org.slotmeter.collector.mail;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.model.Labelled;

/**
 * Where mail goes, and who is worth a mail.
 *
 * @param server null for a dry run, in which mails are only logged
 * @param login a file with a user's name and, on the next line, the password
 * @param domain an owner's address is their name at this domain, unless {@code addresses} has another
 * @param mostInADay for each owner
 * @param delay how long a cluster's first trouble waits for others
 * @param leastLost the run time that a cluster's troubled jobs must add up to
 */
public record MailSettings(
        @Nullable Endpoint server,
        Encryption encryption,
        @Nullable Path login,
        String from,
        @Nullable String domain,
        @Nullable Path addresses,
        int mostInADay,
        Duration delay,
        Duration leastLost,
        Waste leastWaste) {
    public enum Encryption implements Labelled {
        STARTTLS,
        TLS,
        NONE
    }

    /** What an owner must leave unused of any one of them in a week to get a digest. */
    public record Waste(double gibHours, double coreHours, double gpuHours) {}

    public MailSettings {
        if (!Addresses.isAddress(from)) {
            throw SlotmeterException.badInput("--mail-from must be an address such as slotmeter@example.org");
        }
        if (domain == null ? addresses == null : !Addresses.isAddress("owner@" + domain)) {
            throw SlotmeterException.badInput("mail needs --mail-domain, such as example.org, or --mail-addresses");
        }
        if (login != null && encryption == Encryption.NONE && server != null && !server.isLoopback()) {
            throw SlotmeterException.badInput("--smtp-login is not sent unencrypted to another machine");
        }
        if (mostInADay < 1) {
            throw SlotmeterException.badInput("--mail-cap must be at least 1");
        }
        // So that a check of the settings finds what would stop a start.
        Optional.ofNullable(addresses).ifPresent(Addresses::read);
        Optional.ofNullable(login).ifPresent(Smtp::readLogin);
    }

    boolean isDryRun() {
        return server == null;
    }
}
