package org.slotmeter.collector;

import static org.slotmeter.protocol.model.Sizes.MIB;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.advice.request.AdviceQuery;
import org.slotmeter.advice.request.AdviceReport;
import org.slotmeter.advice.request.Adviser;
import org.slotmeter.advice.request.Pool;
import org.slotmeter.collector.store.Store;
import org.slotmeter.htcondor.history.TooMuchInput;
import org.slotmeter.protocol.Quantities;
import org.slotmeter.protocol.http.HttpException;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.http.Request;
import org.slotmeter.protocol.model.JobRecord;
import org.slotmeter.protocol.model.NodeRecord;

/** Answers {@code /v1/advice} from the latest runs that have ended. */
final class AdviceRoute {
    private static final int MAX_RUNS = 100_000;

    private AdviceRoute() {}

    static AdviceReport answer(Store store, Request request) {
        request.allowOnly(List.of("owner", "group_by", "largest_slot", "htcondor", "from"));
        try {
            AdviceQuery query = AdviceQuery.parse(
                    request.parameter("owner").orElse(null),
                    request.parameter("group_by").orElse(null),
                    request.parameter("largest_slot").orElse(null),
                    request.parameter("htcondor").orElse(null),
                    request.parameter("from", Quantities::parseTime).orElse(null));
            return Adviser.advise(runs(store, query), new Pool(largestWorkerMib(store), null, null), query);
        } catch (IllegalArgumentException | TooMuchInput refused) {
            throw new HttpException(400, String.valueOf(refused.getMessage()));
        }
    }

    /** From one job and its owner's latest page of ended runs. */
    static AdviceReport like(Store store, JobRecord job) {
        String owner = job.identity().owner();
        Stream<JobRecord> others = owner == null
                ? Stream.empty()
                : runs(store, AdviceQuery.parse(owner, null, null, null, null)).limit(JobQuery.MAX_LIMIT - 1);
        return Adviser.adviseLike(job, others, new Pool(largestWorkerMib(store), null, null));
    }

    private static Stream<JobRecord> runs(Store store, AdviceQuery advice) {
        return JobQuery.endedOf(advice.owner(), advice.from()).all(store::jobs).limit(MAX_RUNS);
    }

    /** No slot is larger than its worker. */
    private static @Nullable Long largestWorkerMib(Store store) {
        long largest = 0;
        List<NodeRecord> nodes = store.nodes("", JobQuery.MAX_LIMIT);
        while (!nodes.isEmpty()) {
            for (NodeRecord node : nodes) {
                largest = Math.max(largest, node.host().memoryBytes() / MIB);
            }
            nodes = store.nodes(nodes.get(nodes.size() - 1).name(), JobQuery.MAX_LIMIT);
        }
        return largest == 0 ? null : largest;
    }
}
