package org.slotmeter.agent.discover;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.htcondor.classad.LongAds;

/**
 * Asks a startd for its slots with HTCondor's own tools, which know the pool's security settings.
 *
 * @param startdProgram the tools are looked for beside it, and then on the PATH
 */
record SlotQuery(@Nullable String startdProgram, @Nullable String configuration) {
    private static final int DEADLINE_SECONDS = 30;
    private static final int MAX_ANSWER_BYTES = 32 * 1024 * 1024;

    List<SlotAd> ask(String address) throws IOException {
        List<String> command = address.matches("<[^<>\\s]{1,2000}>")
                ? List.of(
                        tool("condor_status"),
                        "-direct",
                        address,
                        "-long",
                        "-attributes",
                        String.join(",", SlotAd.ATTRIBUTES))
                : List.of(tool("condor_who"), "-long");
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        if (configuration != null) {
            builder.environment().put("CONDOR_CONFIG", configuration);
        }
        Process tool = builder.start();
        // Killing by the handle leaves the streams open. Process's own way closes them, with output still unread.
        Future<?> alarm = tool.onExit()
                .completeOnTimeout(tool, DEADLINE_SECONDS, TimeUnit.SECONDS)
                .thenAccept(overdue -> overdue.toHandle().destroyForcibly());
        try (InputStream out = tool.getInputStream()) {
            tool.getOutputStream().close();
            String answer = new String(out.readNBytes(MAX_ANSWER_BYTES), UTF_8);
            if (tool.waitFor() != 0) {
                throw new IOException(command.get(0) + " failed: "
                        + answer.strip().lines().findFirst().orElse("no answer"));
            }
            return LongAds.parseAll(answer).stream().map(SlotAd::of).toList();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", stopping);
        } finally {
            alarm.cancel(false);
            tool.destroyForcibly();
        }
    }

    private String tool(String name) {
        Path beside = startdProgram == null
                ? null
                : Path.of(startdProgram).resolveSibling("../bin/" + name).normalize();
        return beside != null && Files.isExecutable(beside) ? beside.toString() : name;
    }
}
