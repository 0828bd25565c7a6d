package org.slotmeter.protocol.http;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Function;

/** Decides who a request comes from, where there are more kinds of reader than one. It must not block. */
public interface Gate {
    /**
     * What a request shows of its sender.
     *
     * @param headers every value of a header, by its name
     * @param token from the {@code Authorization} header; empty if there is none
     */
    record Caller(InetAddress peer, String uri, Function<String, List<String>> headers, String token) {}

    /**
     * Who that is.
     *
     * @param uri the request's, without any part that was a credential
     * @param whyRefused what a stranger is told
     */
    record Admission(Scope scope, String uri, String whyRefused) {}

    Admission admit(Caller caller);

    /** Whether a request with no credential at all is refused. If not, only its {@code Host} header keeps web pages out. */
    boolean refusesStrangers();
}
