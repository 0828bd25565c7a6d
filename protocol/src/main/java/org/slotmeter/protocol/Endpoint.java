package org.slotmeter.protocol;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a TCP port. The host is looked up at each use, so a collector can move. */
public record Endpoint(String host, int port) {
    private static final Pattern SYNTAX = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):(\\d{1,5})");
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)localhost\\.?|127(\\.\\d{1,3}){3}|::1|0:0:0:0:0:0:0:1");

    /** Reads {@code host:port} or {@code [::1]:port}. To listen on port 0 is to take any free port. */
    public static Endpoint parse(String text) {
        Matcher parts = SYNTAX.matcher(text.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65535) {
            throw new IllegalArgumentException("'" + text + "' is not HOST:PORT, such as 127.0.0.1:9671 or [::1]:9671");
        }
        return new Endpoint(parts.group(parts.group(1) != null ? 1 : 2), Integer.parseInt(parts.group(3)));
    }

    /** Judged by its spelling alone: whoever controls a name's DNS record could point it anywhere. */
    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host.replace("[", "").replace("]", "")).matches();
    }

    public boolean isLoopback() {
        return isLoopback(host);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
