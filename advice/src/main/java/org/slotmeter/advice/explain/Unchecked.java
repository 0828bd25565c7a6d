package org.slotmeter.advice.explain;

/**
 * Something that the files could not decide.
 *
 * @param what follows "Not checked:"
 * @param command what would settle it
 */
public record Unchecked(String what, String command) {}
