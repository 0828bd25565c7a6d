package org.slotmeter.agent.discover;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.Hold;

/**
 * What is on record about the end of a run.
 *
 * @param waitStatus how its first process ended by itself, if that was seen; a busy startd can miss the starter's last word
 */
public record Epilogue(
        @Nullable FinishedRun run,
        @Nullable Hold hold,
        @Nullable Integer waitStatus) {
    public static final Epilogue NONE = new Epilogue(null, null, null);
}
