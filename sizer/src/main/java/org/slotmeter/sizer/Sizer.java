package org.slotmeter.sizer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slotmeter.advice.request.Decision;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.daemon.Lifecycle;
import org.slotmeter.daemon.PathLock;
import org.slotmeter.protocol.Release;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.ThrottledLog;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.model.JobRecord;

/** A running sizer. One thread looks at the history and the queue, decides, and tells the schedd. */
public final class Sizer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sizer.class);

    /** It rests this many times as long as a pass took, so that a large queue is looked at less often. */
    private static final int REST = 4;

    private static final long POLICY_KEPT_SECONDS = 300;

    private final SizerSettings settings;
    private final Lifecycle parts;
    private final SubmitRules rules;
    private final EndedJobs ended;
    private final boolean hasCollector;
    private final SizeTable table;
    private final Workers workers = new Workers();
    private final QueueEditor editor;
    private final ThrottledLog trouble = new ThrottledLog(Sizer.class);
    private Map<Candidate, Size> logged = Map.of();
    private boolean mayLower;
    private boolean submitsAreChecked;
    private long policyReadAt;

    private Sizer(SizerSettings settings, @Nullable Function<JobQuery, Stream<JobRecord>> collector, Lifecycle parts) {
        this.settings = settings;
        this.parts = parts;
        parts.own(lock(settings.stateDirectory()));
        rules = parts.own(new SubmitRules(settings));
        ended = new EndedJobs(collector);
        hasCollector = collector != null;
        table = new SizeTable(settings);
        editor = new QueueEditor(settings, workers);
        parts.repeat("sizer", this::pass);
    }

    /** Takes a way to ask a collector for jobs, or null to go by the schedd's history alone. */
    public static Sizer start(SizerSettings settings, @Nullable Function<JobQuery, Stream<JobRecord>> collector) {
        Sizer sizer = Lifecycle.build(parts -> new Sizer(settings, collector, parts));
        LOG.info(
                "Sizer {} runs in {} mode, and keeps its files in {}",
                Release.VERSION,
                settings.mode().label(),
                settings.stateDirectory());
        return sizer;
    }

    private static PathLock lock(Path directory) {
        try {
            if (Files.notExists(directory)) {
                Files.setPosixFilePermissions(
                        Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
            }
            return PathLock.tryTake(directory.resolve("lock"))
                    .orElseThrow(() -> SlotmeterException.failed("another sizer uses " + directory));
        } catch (IOException failure) {
            throw SlotmeterException.failed("cannot use " + directory, failure);
        }
    }

    private Duration pass() {
        long began = System.nanoTime();
        try {
            look(Instant.now().getEpochSecond());
        } catch (SlotmeterException failure) {
            if (!Thread.currentThread().isInterrupted()) {
                trouble.warn("Will keep trying: " + failure.getMessage());
            }
        }
        Duration rest = Duration.ofNanos(System.nanoTime() - began).multipliedBy(REST);
        return Collections.max(List.of(settings.interval(), Collections.min(List.of(rest, Duration.ofMinutes(5)))));
    }

    private void look(long now) {
        List<QueuedJob> queue = new ArrayList<>();
        // The queue comes first, so that a job which ends meanwhile is not seen there after its end was learnt.
        Schedd.queue(settings.notExempt(), job -> queue.add(QueuedJob.of(job)));
        Set<String> gone = new HashSet<>();
        for (EndedJobs.Ended job : ended.next(now)) {
            table.learn(job);
            gone.add(job.job().id());
        }
        queue.removeIf(job -> gone.contains(job.id().toString()));
        readPolicy(now);
        Map<Candidate, Size> sizes = table.review(queue, !hasCollector, mayLower, workers.mayLowerDisk(now), now);
        logNews(sizes);
        boolean onlyInTheQueue = submitsAreChecked || workers.chooseByRequest(now);
        try {
            editor.edit(queue, sizes, now);
        } finally {
            Map<Candidate, Size> atSubmit = new HashMap<>(sizes);
            atSubmit.entrySet()
                    .removeIf(line -> (onlyInTheQueue && settings.modeOf(line.getKey()) == SizerMode.APPLY)
                            || !editor.isSafeAtSubmit(
                                    line.getKey(), line.getValue().decision()));
            rules.publish(atSubmit, now);
        }
    }

    private void readPolicy(long now) {
        if (now - policyReadAt >= POLICY_KEPT_SECONDS) {
            Optional<String> remover = SitePolicy.thatStopsRetries(Schedd::setting);
            if (remover.isPresent() && (mayLower || policyReadAt == 0)) {
                LOG.warn(
                        "No job will be lowered, because {} could keep one that outgrew its size from retrying",
                        remover.get());
            }
            mayLower = remover.isEmpty();
            Optional<String> checker = SitePolicy.thatChecksRequests(Schedd::setting);
            if (checker.isPresent() && !submitsAreChecked) {
                LOG.info(
                        "Jobs are sized only once they are in the queue, because {} could refuse a new size",
                        checker.get());
            }
            submitsAreChecked = checker.isPresent();
            policyReadAt = now;
        }
    }

    /** In audit mode, this is the record of what would be done. */
    private void logNews(Map<Candidate, Size> sizes) {
        sizes.forEach((job, size) -> {
            if (!size.equals(logged.get(job))) {
                Decision decision = size.decision();
                LOG.info(
                        "{}'s '{}' asks for {} MiB and {} {} MiB{}, from {} runs",
                        job.kind().owner(),
                        job.kind().name(),
                        job.memoryMib(),
                        settings.modeOf(job) == SizerMode.APPLY ? "gets" : "would get",
                        Transform.joined(decision.rungs()).replace(",", ", then "),
                        decision.diskKib() == null ? "" : ", with " + decision.diskKib() + " KiB of disk",
                        decision.runs());
            }
        });
        logged = sizes;
    }

    @Override
    public void close() {
        parts.close();
    }
}
