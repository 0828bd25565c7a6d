package org.slotmeter.agent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private static long looksIn120Reports(String key, boolean steady, int threads, long threadsOfNode) {
        Turns turns = new Turns(key);
        return IntStream.range(0, 123)
                .filter(report -> {
                    turns.next(steady, threads, threadsOfNode);
                    return report >= 3 && !turns.isResting();
                })
                .count();
    }

    @Test
    void aJobThatChangesIsLookedAtForEveryReport() {
        assertThat(looksIn120Reports("a", false, 300, 1000)).isEqualTo(120);
    }

    @Test
    void aSmallJobDoesNotPayForItsNeighboursThreads() {
        assertThat(looksIn120Reports("a", false, 4, 100_000)).isEqualTo(120);
    }

    @Test
    void aSteadyJobIsLookedAtEveryHalfMinuteToTwoMinutes() {
        assertThat(looksIn120Reports("a", true, 1, 64)).isEqualTo(40);
        assertThat(looksIn120Reports("a", true, 1000, 1000)).isEqualTo(10);
    }

    @Test
    void onACrowdedNodeEveryJobGetsItsTurnsAndFewThreadsAreReadInARound() {
        long[] looks = IntStream.range(0, 384)
                .mapToLong(job -> looksIn120Reports("job" + job, false, 52, 20_000))
                .toArray();
        assertThat(Arrays.stream(looks).min().orElseThrow()).isGreaterThanOrEqualTo(12);
        assertThat(Arrays.stream(looks).sum() * 52 / 120).isLessThan(3000);
    }
}
