package org.slotmeter.protocol.http;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The routes that agent and collector share. */
public final class JobRoutes {
    /** The one route that needs no credentials. */
    static final String HEALTH = "/healthz";

    private JobRoutes() {}

    /** Returns routes to which the caller can add its own. */
    public static Routes of(JobSource source) {
        return WebPage.addTo(new Routes())
                .get(
                        HEALTH,
                        Routes.Lane.HEALTH,
                        request -> source.problem()
                                .map(problem -> Response.text(503, problem + "\n"))
                                .orElseGet(() -> Response.text(200, "ok\n")))
                .get("/v1/status", request -> Response.json(source.status()))
                .get("/v1/summary", request -> Response.json(source.summary()))
                .get("/v1/running", request -> Response.json(source.running(RunningQuery.from(request))))
                .get("/v1/jobs", request -> Response.json(source.jobs(JobQuery.from(request))))
                .get("/v1/jobs/{key}", request -> Response.json(ofJob(request, source::job)))
                .get(
                        "/v1/jobs/{key}/samples",
                        request -> Response.json(Map.of("samples", ofJob(request, source::samples))));
    }

    /** What is known of the job that the path names, or else status 404. */
    public static <T> T ofJob(Request request, Function<String, Optional<T>> lookUp) {
        String key = request.path("key");
        return lookUp.apply(key).orElseThrow(() -> new HttpException(404, "no job has the key '" + key + "'"));
    }
}
