package org.slotmeter.agent.publish.outbox;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.publish.DeliveryStatus;
import org.slotmeter.agent.publish.Outbox;
import org.slotmeter.protocol.model.Alert;
import org.slotmeter.protocol.model.JobRecord;

/** For an agent with no collector and nowhere to write: the status port is then its only output. */
final class ForgetfulOutbox implements Outbox {
    @Override
    public List<JobRecord> resumed() {
        return List.of();
    }

    @Override
    public void publish(List<JobRecord> reports) {}

    @Override
    public void publishAlerts(List<Alert> alerts) {}

    @Override
    public @Nullable Path directory() {
        return null;
    }

    @Override
    public long droppedReports() {
        return 0;
    }

    @Override
    public DeliveryStatus status() {
        return new DeliveryStatus(null, null, null);
    }

    @Override
    public void close() {}
}
