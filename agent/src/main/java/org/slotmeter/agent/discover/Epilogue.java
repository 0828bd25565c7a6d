package org.slotmeter.agent.discover;

import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.Hold;

/**
 * What is on record about the end of a run.
 *
 * @param waitStatus how a watched process ended, if that was seen
 */
public record Epilogue(
        @Nullable FinishedRun run,
        @Nullable Hold hold,
        @Nullable Integer waitStatus) {
    public static final Epilogue NONE = new Epilogue(null, null, null);
}
