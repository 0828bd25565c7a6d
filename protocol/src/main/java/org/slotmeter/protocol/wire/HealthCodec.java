package org.slotmeter.protocol.wire;

import java.util.List;
import org.slotmeter.protocol.model.SourceHealth;
import org.slotmeter.protocol.model.Text;

/** Turns the health of an agent's sources into its message and back. */
public final class HealthCodec {
    private static final int MOST_SOURCES = 32;

    private HealthCodec() {}

    public static Wire.Health encode(List<SourceHealth> sources) {
        Wire.Health.Builder out = Wire.Health.newBuilder();
        sources.forEach(source -> out.addSources(Wire.Health.Source.newBuilder()
                .setName(source.name())
                .setState(source.state())
                .setDetail(source.detail())));
        return out.build();
    }

    public static List<SourceHealth> decode(Wire.Health in) {
        return in.getSourcesList().stream()
                .limit(MOST_SOURCES)
                .map(source -> new SourceHealth(
                        Text.printable(source.getName()),
                        Text.printable(source.getState()),
                        Text.printable(source.getDetail())))
                .toList();
    }
}
