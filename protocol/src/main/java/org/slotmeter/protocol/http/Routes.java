package org.slotmeter.protocol.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.model.Text;

/** Which function answers which path. */
public final class Routes {
    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

    /** Requests wait only for others in the same lane. */
    public enum Lane {
        HEALTH,
        METRICS,
        ORDINARY,
        /** Queries that can take seconds. One runs at a time, two more may wait, and the rest are refused. */
        DEAR
    }

    private final Map<String, Lane> lanesByPath = new HashMap<>();
    private final Map<String, Function<Request, Response>> handlers = new LinkedHashMap<>();

    /** Adds a route, such as {@code /v1/jobs/{key}}. Its handler runs on a worker thread and may block. */
    public Routes get(String pattern, Function<Request, Response> handler) {
        handlers.put(pattern, handler);
        return this;
    }

    /** Adds a route with a fixed path, in a lane other than the ordinary one. */
    public Routes get(String path, Lane lane, Function<Request, Response> handler) {
        lanesByPath.put(path, lane);
        return get(path, handler);
    }

    Lane laneOf(String uri) {
        try {
            return lanesByPath.getOrDefault(new QueryStringDecoder(uri).path(), Lane.ORDINARY);
        } catch (IllegalArgumentException malformed) {
            return Lane.ORDINARY;
        }
    }

    Response answer(String uri) {
        try {
            return route(uri);
        } catch (HttpException e) {
            return e.response();
        } catch (SlotmeterException e) {
            return Response.error(503, String.valueOf(e.getMessage()));
        } catch (RuntimeException | StackOverflowError e) {
            LOG.error("Cannot answer a request", e);
            return Response.error(500, "internal error; the daemon's log has the details");
        }
    }

    private Response route(String uri) {
        QueryStringDecoder target = new QueryStringDecoder(uri);
        String path;
        Map<String, List<String>> query;
        try {
            path = target.path();
            query = target.parameters();
        } catch (IllegalArgumentException e) {
            return Response.error(400, "the URL has a malformed % escape");
        }
        for (var route : handlers.entrySet()) {
            Optional<Map<String, String>> parameters = match(route.getKey(), path);
            if (parameters.isPresent()) {
                return route.getValue().apply(new Request(parameters.get(), query));
            }
        }
        return Response.error(404, "no such route; there are " + String.join(", ", handlers.keySet()));
    }

    private static Optional<Map<String, String>> match(String pattern, String path) {
        String[] expected = pattern.split("/", -1);
        String[] actual = path.split("/", -1);
        if (expected.length != actual.length) {
            return Optional.empty();
        }
        Map<String, String> parameters = new HashMap<>();
        for (int i = 0; i < expected.length; i++) {
            if (expected[i].startsWith("{")) {
                parameters.put(expected[i].substring(1, expected[i].length() - 1), Text.printable(actual[i]));
            } else if (!expected[i].equals(actual[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(parameters);
    }
}
