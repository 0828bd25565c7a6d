package org.slotmeter.protocol.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The page at {@code /}, and every file that it loads. */
final class WebPage {
    private static final String OWN = "/org/slotmeter/protocol/web/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Pattern FILE = Pattern.compile("[\\w-]+(?:\\.\\w+)*\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private WebPage() {}

    static Routes addTo(Routes routes) {
        return routes.get("/", request -> resource(OWN + "index.html", "text/html"))
                .get("/static/{file}", request -> file(request.path("file")));
    }

    private static Response file(String name) {
        Matcher file = FILE.matcher(name);
        if (!file.matches()) {
            throw notFound();
        }
        return resource((name.startsWith("uPlot.") ? UPLOT : OWN) + name, requireNonNull(TYPES.get(file.group(1))));
    }

    private static Response resource(String path, String type) {
        try (InputStream in = WebPage.class.getResourceAsStream(path)) {
            if (in == null) {
                throw notFound();
            }
            return new Response(200, type + "; charset=utf-8", in.readAllBytes());
        } catch (IOException damaged) {
            throw new UncheckedIOException(damaged);
        }
    }

    private static HttpException notFound() {
        return new HttpException(404, "the page has no such file");
    }
}
