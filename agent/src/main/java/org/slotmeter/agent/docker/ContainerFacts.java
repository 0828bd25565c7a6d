package org.slotmeter.agent.docker;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Limit;

/**
 * A container, from {@code /containers/ID/json}. Its environment is never read.
 *
 * @param command what followed the image on the command line, or else the image's default
 * @param mounts the host paths that it mounts
 * @param scratchLabel the value of {@link #SCRATCH_LABEL}
 */
public record ContainerFacts(
        String id,
        String name,
        String image,
        List<String> command,
        List<String> mounts,
        @Nullable String scratchLabel,
        Instant created,
        int pid,
        Limit limit,
        boolean oomKilled) {

    /** A wrapper can name its job with {@code --label org.slotmeter.scratch="$_CONDOR_SCRATCH_DIR"}. */
    public static final String SCRATCH_LABEL = "org.slotmeter.scratch";

    static ContainerFacts of(JsonNode inspected) {
        JsonNode config = inspected.path("Config");
        JsonNode memory = inspected.path("HostConfig").path("Memory");
        return new ContainerFacts(
                inspected.path("Id").asText(),
                inspected.path("Name").asText().replaceFirst("^/", ""),
                config.path("Image").asText(),
                config.path("Cmd").valueStream().map(JsonNode::asText).toList(),
                inspected
                        .path("Mounts")
                        .valueStream()
                        .map(mount -> mount.path("Source").asText())
                        .toList(),
                config.path("Labels").path(SCRATCH_LABEL).textValue(),
                instant(inspected.path("Created").asText()),
                inspected.path("State").path("Pid").asInt(),
                memory.isNumber() && memory.asDouble() <= 0 ? Limit.NONE : Limit.parse(memory.asText()),
                inspected.path("State").path("OOMKilled").asBoolean());
    }

    private static Instant instant(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeParseException unknown) {
            return Instant.EPOCH;
        }
    }
}
