package org.slotmeter.htcondor.ads;

import org.slotmeter.protocol.model.Ending;

/** A hold that was decided on the execute node. */
public record Hold(int code, String reason) {
    public static final int STARTD_POLICY = 21;
    public static final int OUT_OF_RESOURCES = Ending.OUT_OF_RESOURCES;
}
