package org.slotmeter.protocol.model;

/** Whether HTCondor's figure was read from its ads, or computed by its formula from our own readings. */
public enum Origin implements Labelled {
    OBSERVED,
    MODELLED
}
