package org.slotmeter.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A container, with the evidence that ties it to its job or the reason why nothing does. */
public record ContainerUse(
        String id,
        String name,
        String image,
        List<String> evidence,
        @Nullable Long usedBytes,
        @Nullable Long layerBytes) {
    public ContainerUse {
        evidence = List.copyOf(evidence);
    }
}
