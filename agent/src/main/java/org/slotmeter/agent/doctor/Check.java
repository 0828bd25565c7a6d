package org.slotmeter.agent.doctor;

import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Labelled;

/**
 * One thing that was looked at.
 *
 * @param name stable, for programs
 * @param fix null where there is nothing to do
 */
public record Check(
        String name,
        Status status,
        String finding,
        @Nullable String fix) {
    /** From best to worst. A warning means that slotmeter works, but sees or corrects less than it could. */
    public enum Status implements Labelled {
        OK,
        WARN,
        FAIL
    }

    public static Check ok(String name, String finding) {
        return new Check(name, Status.OK, finding, null);
    }

    public static Check warn(String name, String finding, String fix) {
        return new Check(name, Status.WARN, finding, fix);
    }

    public static Check fail(String name, String finding, String fix) {
        return new Check(name, Status.FAIL, finding, fix);
    }
}
