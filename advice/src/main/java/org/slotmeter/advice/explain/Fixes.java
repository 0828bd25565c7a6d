package org.slotmeter.advice.explain;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.request.Ladder;
import org.slotmeter.advice.request.Outcome;
import org.slotmeter.advice.request.RequestPolicy;
import org.slotmeter.advice.request.SubmitLines;
import org.slotmeter.htcondor.accounting.Behaviour;
import org.slotmeter.htcondor.accounting.Version;
import org.slotmeter.htcondor.history.Evidence;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.protocol.model.Sizes;

/** The lines that findings end with. */
final class Fixes {
    static final String MEASURE = "# Measure it: put this before the command in the job's script\nslotmeter run --";
    static final String CONTAINER = """
            # Submit file: let HTCondor start the container, so that it is measured, limited and removed with the job
            universe = docker
            docker_image = IMAGE""";

    private static final int MAX_REMEMBERED = 100_000;

    /** All that the lines for memory depend on. */
    record Need(
            long mib,
            boolean finished,
            boolean killed,
            @Nullable Version version) {}

    private final Evidence evidence;
    private final RequestPolicy policy;
    private final Map<Need, String> written;

    /** The lines are remembered between jobs, since a large log has the same few peaks over and over. */
    Fixes(Evidence evidence, RequestPolicy policy, Map<Need, String> written) {
        this.written = written;
        this.evidence = evidence;
        this.policy = policy;
    }

    /** A fixed request that suits this job. */
    String request(Resource resource) {
        return request(resource, Outcome.of(evidence));
    }

    /** The same for a job that finished within some amount of memory. */
    String requestFor(long mib) {
        return request(Resource.MEMORY, Outcome.reaching(mib, true, false));
    }

    /** The same for a job that needed more than some amount of memory. */
    String requestAbove(long mib) {
        return request(Resource.MEMORY, Outcome.reaching(mib, false, true));
    }

    private String request(Resource resource, Outcome outcome) {
        Long need = resource == Resource.MEMORY ? outcome.memoryMib() : outcome.diskKib();
        if (need == null) {
            return MEASURE;
        }
        if (resource == Resource.DISK) {
            long request = policy.diskRequest(need);
            List<Long> retries = policy.diskRetries(request, evidence.version());
            return (evidence.version() == null && !retries.isEmpty()
                            ? "# Submit file (the retry line needs HTCondor 25.10)\n"
                            : "# Submit file\n")
                    + String.join("\n", SubmitLines.disk(request, retries));
        }
        Long largest = policy.pool().largestMemoryMib();
        if (largest != null
                && Math.max(Sizes.orZero(evidence.memory().least()), outcome.kills() > 0 ? need + 1 : 0) > largest
                && evidence.job().measured().isEmpty()) {
            return "# Submit file, once the job has been made to fit the largest slot\n"
                    + SubmitLines.memory(policy.pool().fit(Resource.MEMORY, (double) largest, 0));
        }
        if (written.size() > MAX_REMEMBERED) {
            written.clear();
        }
        return written.computeIfAbsent(
                new Need(need, outcome.finished(), outcome.kills() > 0 || outcome.nearLimit(), evidence.version()),
                this::ladderLines);
    }

    private String ladderLines(Need need) {
        Outcome outcome = Outcome.reaching(need.mib(), need.finished(), need.killed());
        Ladder ladder = policy.adviceFor(outcome).orElseThrow().ladder();
        Version version = need.version();
        if (version != null && !version.has(Behaviour.RETRY_REQUEST_MEMORY)) {
            return "# Submit file\n" + String.join("\n", SubmitLines.older(ladder));
        }
        boolean mayBeOlder = version == null && !ladder.retries().isEmpty();
        return (mayBeOlder
                        ? "# Submit file (before HTCondor 25.2, take the retry lines from 'slotmeter advise')\n"
                        : "# Submit file\n")
                + String.join("\n", SubmitLines.current(ladder));
    }
}
