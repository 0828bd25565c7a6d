package org.slotmeter.protocol.model;

/**
 * Whether an agent can read one of its sources.
 *
 * @param state {@code ok}, {@code absent} or {@code failing}
 * @param detail why it fails; otherwise empty
 */
public record SourceHealth(String name, String state, String detail) {
    public boolean isFailing() {
        return state.equals("failing");
    }
}
