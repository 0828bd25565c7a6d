package org.slotmeter.agent.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.jna.Pointer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.json.Json;

/**
 * The process that holds NVIDIA's driver open, so that a call which hangs or crashes harms nothing else. It answers each
 * line of its input with a line of JSON, and ends with its input.
 */
final class NvmlHelper {
    /** The cards that could be read, and why any could not. */
    record Answer(List<Card> cards, @Nullable String problem) {}

    private interface Question<T> {
        T ask() throws Nvml.Failure;
    }

    private final Nvml nvml;
    private final Map<String, Long> newestSample = new HashMap<>();

    private NvmlHelper(Nvml nvml) {
        this.nvml = nvml;
    }

    /** Takes the library's name or path. */
    public static void main(String[] arguments) throws IOException {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try {
            Nvml nvml = new Nvml(arguments[0]);
            NvmlHelper helper = new NvmlHelper(nvml);
            while (questions.readLine() != null) {
                say(helper.survey());
            }
            nvml.shutDown();
        } catch (Nvml.Failure failure) {
            say(new Answer(List.of(), failure.getMessage()));
        } catch (UnsatisfiedLinkError absent) {
            say(new Answer(List.of(), arguments[0] + " cannot be loaded"));
        }
    }

    /** On a line of its own, whatever the library has printed. */
    private static void say(Answer answer) {
        System.out.println("\n" + new String(Json.bytes(answer), UTF_8));
    }

    private Answer survey() throws Nvml.Failure {
        List<Card> cards = new ArrayList<>();
        String problem = null;
        for (int index = 0, count = nvml.cardCount(); index < count; index++) {
            try {
                Pointer card = nvml.card(index);
                if (Boolean.TRUE.equals(orNull(() -> nvml.isPartitioned(card)))) {
                    String why = "the driver gives no utilisation under MIG";
                    cards.add(new Card(nvml.uuid(card), orNull(() -> nvml.totalBytes(card)), null, null, why));
                    for (Pointer instance : nvml.instances(card)) {
                        cards.add(read(instance, why));
                    }
                } else {
                    cards.add(read(card, null));
                }
            } catch (Nvml.Failure failure) {
                problem = "card " + index + ": " + failure.getMessage();
            }
        }
        return new Answer(cards, problem);
    }

    private Card read(Pointer card, @Nullable String whyNoUtilization) throws Nvml.Failure {
        String uuid = nvml.uuid(card);
        Long total = orNull(() -> nvml.totalBytes(card));
        Map<Integer, @Nullable Long> computing;
        try {
            computing = nvml.processes("Compute", card);
        } catch (Nvml.Failure failure) {
            return new Card(uuid, total, null, null, failure.getMessage());
        }
        Map<Integer, @Nullable Long> ofMps =
                requireNonNullElse(orNull(() -> nvml.processes("MPSCompute", card)), Map.of());
        computing.putAll(ofMps);
        Map<Integer, @Nullable Long> memory =
                new TreeMap<>(requireNonNullElse(orNull(() -> nvml.processes("Graphics", card)), Map.of()));
        memory.putAll(computing);

        String why = ofMps.isEmpty() ? whyNoUtilization : Survey.MPS;
        Map<Integer, Double> utilization = new HashMap<>();
        try {
            utilization.putAll(why == null ? utilizationByProcess(card, uuid) : Map.of());
        } catch (Nvml.Failure failure) {
            why = failure.getMessage();
        }
        // One that has ended since it worked holds no memory.
        utilization.keySet().stream().filter(pid -> !memory.containsKey(pid)).forEach(pid -> memory.put(pid, 0L));
        List<Card.User> users = new ArrayList<>();
        memory.forEach((pid, bytes) ->
                users.add(new Card.User(pid, bytes, utilization.getOrDefault(pid, 0.0), computing.containsKey(pid))));
        Integer percent = orNull(() -> nvml.busyPercent(card));
        return new Card(uuid, total, percent == null ? null : share(percent), users, why);
    }

    private Map<Integer, Double> utilizationByProcess(Pointer card, String uuid) throws Nvml.Failure {
        List<Nvml.Sample> samples = nvml.samples(card, newestSample.getOrDefault(uuid, 0L));
        samples.forEach(sample -> newestSample.merge(uuid, sample.at(), Math::max));
        return samples.stream()
                .collect(Collectors.groupingBy(
                        Nvml.Sample::pid, Collectors.averagingDouble(sample -> share(sample.percent()))));
    }

    /** A stray figure above 100% still shows that there was work. */
    private static double share(int percent) {
        return Math.min(100, Integer.toUnsignedLong(percent)) / 100.0;
    }

    private static <T> @Nullable T orNull(Question<T> question) {
        try {
            return question.ask();
        } catch (Nvml.Failure unknown) {
            return null;
        }
    }
}
