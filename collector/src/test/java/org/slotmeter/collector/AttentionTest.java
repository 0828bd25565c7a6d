package org.slotmeter.collector;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.slotmeter.fixtures.Jobs;

class AttentionTest {
    private static final Duration SILENT_AFTER = Duration.ofMinutes(15);
    private static final Duration ALWAYS = Duration.ofDays(1);

    private Instant now = Jobs.START;
    private final Attention attention = new Attention(SILENT_AFTER, 1234, () -> now);

    private boolean listensAfter(Duration time) {
        for (Instant end = now.plus(time); now.isBefore(end); attention.isListening(ALWAYS)) {
            now = now.plusSeconds(1);
        }
        return attention.isListening(ALWAYS);
    }

    @Test
    void silenceCountsOnlyUpToAPauseUntilTheCollectorHasListenedAgain() {
        assertThat(attention.listenedUntil(ALWAYS)).isEqualTo(1234);
        assertThat(listensAfter(Duration.ofMinutes(16))).isTrue();
        long pausedAt = now.toEpochMilli();

        now = now.plus(Duration.ofHours(1));

        assertThat(listensAfter(Duration.ofMinutes(14))).isFalse();
        assertThat(attention.listenedUntil(ALWAYS)).isEqualTo(pausedAt);
        assertThat(listensAfter(Duration.ofMinutes(2))).isTrue();
        assertThat(attention.isListening(Duration.ofMinutes(1)))
                .as("with a store that failed lately")
                .isFalse();
    }
}
