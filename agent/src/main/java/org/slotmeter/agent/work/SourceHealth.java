package org.slotmeter.agent.work;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.Text;

/** How one source is doing. A failure is logged when it begins or changes, not each time that it recurs. */
public final class SourceHealth {
    private static final Logger LOG = LoggerFactory.getLogger(SourceHealth.class);

    public enum State implements Labelled {
        OK,
        ABSENT,
        FAILING
    }

    public record Status(String name, State state, String detail) {}

    private volatile Status status;

    public SourceHealth(String name, String whyAbsent) {
        status = new Status(name, State.ABSENT, whyAbsent);
    }

    public Status status() {
        return status;
    }

    public void set(State state, String detail) {
        Status before = status;
        Status now = new Status(before.name(), state, Text.printable(detail));
        status = now;
        if (state == State.FAILING && !now.equals(before)) {
            LOG.warn("cannot read {}: {}", now.name(), now.detail());
        } else if (state == State.OK && before.state() == State.FAILING) {
            LOG.info("{} can be read again", now.name());
        }
    }
}
