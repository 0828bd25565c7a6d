package org.slotmeter.protocol.model;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a job is made of, and what its measurement leaves out.
 *
 * @param payloads the jobs inside a pilot; their memory is already part of the pilot's
 * @param blindSpots what the sources in use cannot see
 * @param unknown the reason for each null figure, by its JSON path such as {@code memory.cache_bytes}
 */
public record Breakdown(
        List<ProcessUse> largestProcesses,
        List<ContainerUse> containers,
        List<Payload> payloads,
        List<String> blindSpots,
        Map<String, String> unknown) {
    public static final Breakdown EMPTY = new Breakdown(List.of(), List.of(), List.of(), List.of(), Map.of());

    public Breakdown {
        largestProcesses = List.copyOf(largestProcesses);
        containers = List.copyOf(containers);
        payloads = List.copyOf(payloads);
        blindSpots = List.copyOf(blindSpots);
        unknown = Collections.unmodifiableMap(new TreeMap<>(unknown));
    }
}
