package org.slotmeter.agent.gpu;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.kernel.ProcFs;
import org.slotmeter.agent.kernel.ProcStat;
import org.slotmeter.protocol.model.Text;

/**
 * All the cards at one moment.
 *
 * @param names of those of their users that could be found in {@code /proc}
 * @param problem why some cards may be missing
 */
public record Survey(
        List<Card> cards,
        Map<Integer, String> names,
        @Nullable String problem) {
    static final Survey EMPTY = new Survey(List.of(), Map.of(), null);
    public static final String MPS = "under MPS, the driver books every client's work to one server";

    /** The kernel keeps 15 characters of a name. */
    private static final String MPS_SERVER = "nvidia-cuda-mps";

    static Survey failed(String problem) {
        return new Survey(List.of(), Map.of(), problem);
    }

    static Survey of(List<Card> cards, ProcFs proc, @Nullable String problem) {
        Map<Integer, String> names = new HashMap<>();
        List<Card> checked = new ArrayList<>();
        for (Card card : cards) {
            List<Card.User> clients = new ArrayList<>();
            for (Card.User user : card.knownUsers()) {
                ProcStat process = proc.stat(user.pid());
                if (process != null) {
                    names.put(user.pid(), Text.printable(process.name()));
                }
                if (process == null || !process.name().equals(MPS_SERVER)) {
                    clients.add(user);
                }
            }
            checked.add(
                    clients.size() == card.knownUsers().size()
                            ? card
                            : new Card(card.uuid(), card.totalBytes(), card.busy(), clients, MPS));
        }
        return new Survey(checked, names, problem);
    }

    public boolean hasUsers() {
        return cards.stream().anyMatch(card -> !card.knownUsers().isEmpty());
    }
}
