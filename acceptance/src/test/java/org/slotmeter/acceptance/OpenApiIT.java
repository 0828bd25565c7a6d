package org.slotmeter.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slotmeter.fixtures.Commands;

/** Holds docs/openapi.yaml to what the daemons answer: every route, every parameter and every field. */
class OpenApiIT {
    private static JsonNode api;

    @BeforeAll
    static void read() throws IOException {
        api = new YAMLMapper().readTree(new File("../docs/openapi.yaml"));
        // The file allows new fields, so that clients do. This test allows none that it does not describe.
        for (JsonNode schema : api.get("components").findParents("properties")) {
            ((ObjectNode) schema).put("unevaluatedProperties", false);
        }
    }

    @Test
    void theCollectorAnswersAsDescribed(@TempDir Path directory) throws IOException {
        SamplePool.fill(directory);
        try (Daemon collector = Daemon.collector(directory)) {
            check(collector, "collector", List.of("k1", "k2", "hostile"));
        }
    }

    @Test
    void theAgentAnswersAsDescribed(@TempDir Path directory) throws IOException {
        try (Daemon agent = Daemon.agent(
                directory,
                "--host-root",
                "recordings/cgroup-v2/root",
                "--collector",
                "127.0.0.1:" + Commands.freePort())) {
            check(
                    agent,
                    "agent",
                    List.of(agent.awaitJob(job -> !job.corrections().isEmpty()).key()));
        }
    }

    private static void check(Daemon daemon, String role, List<String> keys) throws IOException {
        List<String> paths = api.get("paths")
                .propertyStream()
                .filter(path -> path.getValue().at("/get/tags").toString().contains(role))
                .map(Map.Entry::getKey)
                .toList();
        assertThat(listedIn(daemon, "/absent", "there are ")).containsExactlyInAnyOrderElementsOf(paths);
        for (String path : paths) {
            JsonNode route = api.get("paths").get(path).get("get");
            List<String> parameters = route.path("parameters")
                    .valueStream()
                    .filter(each -> each.get("in").asText().equals("query"))
                    .map(each -> each.get("name").asText())
                    .toList();
            // The first release let the summary take any parameter.
            if (!parameters.isEmpty() && !path.equals("/v1/summary")) {
                assertThat(listedIn(daemon, path + "?absent=1", "takes "))
                        .containsExactlyInAnyOrderElementsOf(parameters);
            }
            JsonNode schema = route.at("/responses/200/content/application~1json/schema");
            for (String key : keys) {
                String body = daemon.get(path.replace("{key}", key).replace("{file}", "main.js")
                        + (path.equals("/v1/report") ? "?from=2026-01-01" : ""));
                if (!schema.isMissingNode()) {
                    JsonNode rooted = ((ObjectNode) schema.deepCopy()).set("components", api.get("components"));
                    assertThat(JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                                    .getSchema(rooted)
                                    .validate(Shipped.parse(body, JsonNode.class)))
                            .as(path)
                            .isEmpty();
                }
            }
        }
    }

    /** A refusal lists what would be accepted. */
    private static List<String> listedIn(Daemon daemon, String path, String after) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection) URI.create(daemon.url() + path).toURL().openConnection();
        assertThat(request.getResponseCode()).isIn(400, 404);
        String error = Shipped.parse(new String(request.getErrorStream().readAllBytes(), UTF_8), JsonNode.class)
                .get("error")
                .asText();
        return List.of(error.substring(error.indexOf(after) + after.length()).split(", ", -1));
    }
}
