package org.slotmeter.agent.publish.outbox;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.wire.Wire;

/**
 * How far the latest streams got. A collector sees a loss as a gap before a later batch, so it must be told of one at
 * the end of a stream that an earlier agent began.
 */
final class StreamEnds {
    private static final int MOST = 64;

    private final Map<Long, Wire.Batch> earlier = new LinkedHashMap<>();
    private Wire.@Nullable Batch own;

    StreamEnds(List<Wire.Batch> inherited) {
        inherited
                .subList(Math.max(0, inherited.size() - MOST), inherited.size())
                .forEach(end -> earlier.put(end.getStream(), end));
    }

    void note(Wire.Batch made) {
        own = Wire.Batch.newBuilder()
                .setNode(made.getNode())
                .setStream(made.getStream())
                .setFirstSequence(made.getLastSequence())
                .setLastSequence(made.getLastSequence())
                .setLost(true)
                .build();
    }

    List<Wire.Batch> all() {
        return Stream.concat(earlier.values().stream(), Stream.ofNullable(own)).toList();
    }

    /** Once the spool is empty, no more of the earlier streams can be lost. */
    void forgetEarlier() {
        earlier.clear();
    }
}
