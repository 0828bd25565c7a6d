package org.slotmeter.agent.gpu;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.Counters;
import org.slotmeter.agent.kernel.HostRoot;
import org.slotmeter.agent.kernel.KernelFile;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.protocol.model.Sizes;

/**
 * AMD's cards, from the files of the KFD driver, through which ROCm works. It tells each process's memory, but of its work
 * only how many compute units it occupies at an instant, and that not on every card.
 */
record AmdCards(HostRoot root) {
    private static final String KFD = "/sys/class/kfd/kfd";
    private static final Pattern UNIQUE_ID = Pattern.compile("unique_id (\\d{1,20})");

    boolean arePresent() {
        return Files.isDirectory(root.resolve(KFD + "/topology/nodes"));
    }

    /** Can block. */
    List<Card> read() {
        List<Card> cards = new ArrayList<>();
        for (int node : ProcFs.numberedEntries(root.resolve(KFD + "/topology/nodes")).stream()
                .sorted()
                .toList()) {
            long id = Sizes.orZero(number(KFD + "/topology/nodes/" + node + "/gpu_id"));
            // A processor is a node too, with the id 0.
            if (id != 0) {
                cards.add(card(
                        id,
                        requireNonNullElse(
                                KernelFile.text(root.resolve(KFD + "/topology/nodes/" + node + "/properties")), "")));
            }
        }
        return cards;
    }

    private Card card(long id, String properties) {
        Matcher unique = UNIQUE_ID.matcher(properties);
        String uuid = unique.find() && !unique.group(1).equals("0")
                ? String.format("GPU-%016x", new BigInteger(unique.group(1)))
                : "KFD-" + id;
        String device = "/sys/class/drm/renderD" + Counters.of(properties).orZero("drm_render_minor") + "/device/";
        Long total = number(device + "mem_info_vram_total");
        if (!Files.isReadable(root.resolve(KFD + "/proc"))) {
            return new Card(uuid, total, null, null, "the kernel does not list the card's processes");
        }
        Map<Integer, Long> memory = new TreeMap<>();
        Map<Integer, Long> occupied = new HashMap<>();
        for (int pid : ProcFs.numberedEntries(root.resolve(KFD + "/proc"))) {
            // A process has these files for every card, whether or not it uses it.
            Path file = root.resolve(KFD + "/proc/" + pid + "/vram_" + id);
            long bytes = Sizes.orZero(Counters.parse(KernelFile.text(file)));
            if (bytes == 0 && Files.exists(file) && !Files.isReadable(file)) {
                return new Card(uuid, total, null, null, "the kernel does not show what the card's processes hold");
            }
            if (bytes > 0) {
                memory.put(pid, bytes);
                occupied.put(pid, Sizes.orZero(number(KFD + "/proc/" + pid + "/stats_" + id + "/cu_occupancy")));
            }
        }
        if (memory.isEmpty()
                && requireNonNullElse(KernelFile.text(root.resolve(device + "power/runtime_status")), "")
                        .startsWith("suspended")) {
            return new Card(uuid, total, null, List.of(), null); // Asking how busy it is would wake it.
        }
        Long percent = number(device + "gpu_busy_percent");
        double busy = Math.min(1, (double) Sizes.orZero(percent) / 100);
        double units = Math.max(1, (double)
                occupied.values().stream().mapToLong(Long::longValue).sum());
        List<Card.User> users = new ArrayList<>();
        memory.forEach((pid, bytes) ->
                users.add(new Card.User(pid, bytes, busy * occupied.getOrDefault(pid, 0L) / units, true)));
        return new Card(
                uuid, total, busy, users, percent == null ? "the driver does not say how busy the card is" : null);
    }

    private @Nullable Long number(String file) {
        return Counters.parse(KernelFile.text(root.resolve(file)));
    }
}
