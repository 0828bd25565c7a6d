package org.slotmeter.bench.fuzz;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.slotmeter.htcondor.advice.AdviceQuery;
import org.slotmeter.htcondor.advice.Adviser;
import org.slotmeter.htcondor.explain.Explainer;
import org.slotmeter.htcondor.history.Archive;
import org.slotmeter.htcondor.history.TooMuchInput;

/** Any file is explained and advised on, or refused with a message. */
public final class EventLogFuzzer {
    private EventLogFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try (Archive archive = new Archive()) {
            archive.read("input", new ByteArrayInputStream(input));
            Explainer explainer = new Explainer(archive.slots());
            archive.forEachJob(explainer::explain);
            Adviser.advise(archive, job -> job, AdviceQuery.DEFAULT);
        } catch (IOException | TooMuchInput refused) {
            // The only ways in which it may fail.
        }
    }
}
