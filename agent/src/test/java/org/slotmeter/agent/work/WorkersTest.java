package org.slotmeter.agent.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class WorkersTest {
    @Test
    void readsThatNeverReturnHoldUpNoOtherAndAreNotStartedAgain() {
        Workers workers = new Workers("stuck", 2, new Patience(), new Cost(() -> 0));
        Semaphore thaw = new Semaphore(0);
        List<Errand<String>> stuck = List.of(workers.errand(), workers.errand());
        Errand<String> healthy = workers.errand();

        await().atMost(Duration.ofMinutes(1)).until(() -> {
            stuck.forEach(errand -> errand.start(() -> {
                thaw.acquireUninterruptibly();
                return "late";
            }));
            return "read".equals(healthy.run(() -> "read"));
        });

        assertThat(thaw.getQueueLength()).isEqualTo(2);
        thaw.release(2);
    }
}
