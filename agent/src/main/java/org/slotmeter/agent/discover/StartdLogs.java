package org.slotmeter.agent.discover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.HostRoot;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.StarterLog;
import org.slotmeter.htcondor.classad.LongAds;
import org.slotmeter.protocol.model.Identity;

/** The files in HTCondor's log directory that tell where the startd listens and how its jobs ended. */
public final class StartdLogs {
    private static final String USUAL_DIRECTORY = "/var/log/condor";
    private static final long RECENT_BYTES = MIB;
    private static final long ALL_BYTES = 64 * MIB;
    private static final int MAX_AD_CHARACTERS = 4 * 1024 * 1024;

    private final Path directory;

    public StartdLogs(HostRoot root, @Nullable String directory) {
        this.directory = root.resolve(requireNonNullElse(directory, USUAL_DIRECTORY));
    }

    /** The startd's address, then its version; empty if the site keeps them elsewhere. */
    String addressFile() {
        return tail(".startd_address", RECENT_BYTES);
    }

    public @Nullable Version version() {
        return Version.find(addressFile().lines().skip(1).findFirst().orElse(""))
                .orElse(null);
    }

    boolean hasHistory() {
        return directory.resolve("startd_history").toFile().exists();
    }

    Epilogue justEnded(Identity job, @Nullable String logSuffix, int starterPid) {
        StarterLog log = StarterLog.of(starterLog(logSuffix), starterPid);
        return new Epilogue(run(job, RECENT_BYTES), log.hold(), log.waitStatus());
    }

    /** For a job that ended while no agent ran, whose starter is known only by the process that it started. */
    Epilogue endedEarlier(Identity job) {
        String text = starterLog(job.slot() != null && job.slot().matches("[\\w.-]+") ? job.slot() : null);
        StarterLog log = job.pid() == null ? StarterLog.SILENT : StarterLog.ofStarterOf(text, job.pid());
        return new Epilogue(run(job, ALL_BYTES), log.hold(), log.waitStatus());
    }

    private String starterLog(@Nullable String suffix) {
        return tail(suffix == null ? "StarterLog" : "StarterLog." + suffix, RECENT_BYTES);
    }

    /** The job's first run on its slot to end after this one began. */
    private @Nullable FinishedRun run(Identity job, long window) {
        if (job.globalId() == null) {
            return null;
        }
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(open("startd_history", window), UTF_8))) {
            StringBuilder ad = new StringBuilder();
            for (String line; (line = lines.readLine()) != null; ) {
                if (line.startsWith("***")) {
                    FinishedRun run =
                            ad.indexOf(job.globalId()) < 0 ? null : FinishedRun.of(LongAds.parseOne(ad.toString()));
                    if (run != null && run.isOf(job)) {
                        return run;
                    }
                    ad.setLength(0);
                } else if (ad.length() < MAX_AD_CHARACTERS) {
                    ad.append(line).append('\n');
                }
            }
        } catch (IOException absent) {
            // The ending stays unknown.
        }
        return null;
    }

    private String tail(String name, long window) {
        try (InputStream in = open(name, window)) {
            return new String(in.readNBytes((int) window), UTF_8);
        } catch (IOException absent) {
            return "";
        }
    }

    private InputStream open(String name, long window) throws IOException {
        Path file = directory.resolve(name);
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new NoSuchFileException(name);
        }
        FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);
        return Channels.newInputStream(channel.position(Math.max(0, channel.size() - window)));
    }
}
