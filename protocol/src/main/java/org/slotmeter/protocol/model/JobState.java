package org.slotmeter.protocol.model;

public enum JobState implements Labelled {
    RUNNING,
    ENDED
}
