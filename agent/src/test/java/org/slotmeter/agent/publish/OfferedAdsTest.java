package org.slotmeter.agent.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OfferedAdsTest {
    private final OfferedAds offered = new OfferedAds();
    private final Map<String, Long> peaks = new TreeMap<>();
    private final Set<String> overTheirSlot = new HashSet<>();
    private final Set<String> ended = new HashSet<>();
    private long second;

    private void run(int jobs) {
        for (int slot = 0; slot < jobs; slot++) {
            peaks.put("slot1_" + slot, 1000L);
        }
    }

    /** The ads that change at the next report, as the cron job would find them. */
    private Set<String> report() {
        List<String> before = ads();
        second += 10;
        Map<String, SlotFigures> latest = new HashMap<>();
        peaks.forEach((slot, peak) -> latest.put(
                slot,
                ended.contains(slot)
                        ? SlotFigures.WITHDRAWN
                        : new SlotFigures(
                                slot,
                                Map.of("SlotmeterMeasuredAt", second, "SlotmeterMemoryUsage", peak),
                                overTheirSlot.contains(slot))));
        offered.update(latest, second);
        Set<String> changed = new HashSet<>(ads());
        before.forEach(changed::remove);
        return changed;
    }

    private List<String> ads() {
        return offered.text().isEmpty() ? List.of() : List.of(offered.text().split("(?=SlotMergeConstraint)"));
    }

    private int changesIn(int reports) {
        int changes = 0;
        for (int i = 0; i < reports; i++) {
            changes += report().size();
        }
        return changes;
    }

    @Test
    void onASmallNodeEveryAdFollowsEveryReport() {
        run(12);
        assertThat(changesIn(5)).isEqualTo(60);
    }

    @ParameterizedTest
    @ValueSource(ints = {32, 64, 384})
    void jobsThatNeverStopGrowingTakeAFewPercentOfTheStartdAndEachGetsItsTurn(int jobs) {
        run(jobs);
        int changes = 0;
        for (int i = 0; i < 500; i++) {
            peaks.replaceAll((slot, peak) -> peak * 103 / 100);
            changes += report().size();
        }
        double startdSeconds = changes * 1.6e-6 * jobs * jobs;
        assertThat(startdSeconds / 5000).isLessThan(0.022);
        assertThat(ads()).hasSize(jobs);
    }

    @Test
    void steadyJobsAreSeldomRenewedButAHigherPeakOrAnEndGoesAtOnce() {
        run(64);
        changesIn(3);
        assertThat(ads()).hasSize(64);
        assertThat(changesIn(100)).isBetween(64, 80);
        peaks.put("slot1_40", 1030L);
        ended.add("slot1_41");
        assertThat(report())
                .anyMatch(ad -> ad.contains("= 1030\n") && ad.endsWith("- slot1_40\n"))
                .contains("SlotMergeConstraint = false\n- slot1_41\n");
    }

    @Test
    void aHoldIsNeverKeptWaitingStaysRecentAndIsWithdrawnAtOnce() {
        run(384);
        report();
        overTheirSlot.add("slot1_99");
        assertThat(report()).anyMatch(ad -> ad.endsWith("- slot1_99\n"));
        long first = second;
        changesIn(4);
        assertThat(ads())
                .anyMatch(ad -> ad.endsWith("- slot1_99\n") && ad.contains("MeasuredAt = " + (first + 40) + "\n"));
        overTheirSlot.clear();
        assertThat(report()).anyMatch(ad -> ad.endsWith("- slot1_99\n"));
    }
}
