package org.slotmeter.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The commands on a page of the docs. */
public final class ManualPage {
    private ManualPage() {}

    public static String commandsOf(String page) throws IOException {
        return Pattern.compile("(?ms)^```sh\n(.*?)^```".replace("\n", "\\n"))
                .matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
    }
}
