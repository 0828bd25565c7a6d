package org.slotmeter.agent.publish;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The ads that the startd is offered, which change no faster than it can afford. For each changed ad it tests every ad
 * against every slot, so one change takes it 7 ms with 64 slots and a quarter of a second with 384.
 */
final class OfferedAds {
    /** Tests in a second. A test takes the startd about 1.6 microseconds, so these are 2% and 0.05% of a core. */
    private static final double FOR_NEWS = 12_000;

    private static final double FOR_ROUTINE = 300;

    private static final double SAVED_UP_SECONDS = 10;
    private static final int SMALL_NODE = 12;

    /** The snippets hold a job only on figures that are under two minutes old. */
    private static final long HOLD_RENEWAL_SECONDS = 40;

    private record Offer(SlotFigures ad, long second) {}

    private final Map<String, Offer> offers = new TreeMap<>();
    private final Map<String, Long> newsSince = new HashMap<>();
    private double forNews = FOR_NEWS * SAVED_UP_SECONDS;
    private double forRoutine;
    private @Nullable Long lastSecond;

    /** Takes in as many of each slot's latest ads as the time since the last call pays for. */
    void update(Map<String, SlotFigures> latest, long second) {
        long passed = lastSecond == null ? 0 : Math.max(0, second - lastSecond);
        lastSecond = second;
        forNews = Math.min(forNews + FOR_NEWS * passed, FOR_NEWS * SAVED_UP_SECONDS);
        forRoutine = Math.min(forRoutine + FOR_ROUTINE * passed, FOR_ROUTINE * SAVED_UP_SECONDS);
        long busy = latest.values().stream().filter(SlotFigures::namesJob).count();
        double price = (double) latest.size() * (busy + 1);
        List<Map.Entry<String, SlotFigures>> oldestFirst = latest.entrySet().stream()
                .filter(slot -> hasChanged(slot.getKey(), slot.getValue(), second))
                .sorted(Comparator.comparingLong(slot -> waitingSince(slot.getKey())))
                .toList();
        for (Map.Entry<String, SlotFigures> slot : oldestFirst) {
            boolean isNews = newsSince.containsKey(slot.getKey());
            if (latest.size() <= SMALL_NODE || bearsOnHold(slot.getKey(), slot.getValue(), second)) {
                offer(slot, second);
            } else if (isNews && forNews > 0) {
                forNews -= price;
                offer(slot, second);
            } else if (!isNews && forRoutine > 0) {
                forRoutine -= price;
                offer(slot, second);
            }
        }
    }

    private boolean hasChanged(String slot, SlotFigures ad, long second) {
        Offer offer = offers.get(slot);
        if (offer == null || ad.isNewsAfter(offer.ad())) {
            newsSince.putIfAbsent(slot, second);
        } else {
            newsSince.remove(slot);
        }
        return offer == null || !offer.ad().equals(ad);
    }

    private long waitingSince(String slot) {
        Offer offer = offers.get(slot);
        return newsSince.getOrDefault(slot, offer == null ? 0 : offer.second());
    }

    private boolean bearsOnHold(String slot, SlotFigures ad, long second) {
        Offer offer = offers.get(slot);
        if (offer == null || !offer.ad().mayHold()) {
            return ad.mayHold();
        }
        return !ad.mayHold()
                || !ad.selector().equals(offer.ad().selector())
                || Math.abs(second - offer.second()) >= HOLD_RENEWAL_SECONDS;
    }

    private void offer(Map.Entry<String, SlotFigures> slot, long second) {
        offers.put(slot.getKey(), new Offer(slot.getValue(), second));
        newsSince.remove(slot.getKey());
    }

    /** The ads as STARTD_CRON reads them, each tagged with its slot. */
    String text() {
        StringBuilder text = new StringBuilder();
        offers.forEach((slot, offer) ->
                offer.ad().appendTo(text).append("- ").append(slot).append('\n'));
        return text.toString();
    }
}
