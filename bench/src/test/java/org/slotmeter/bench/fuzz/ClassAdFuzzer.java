package org.slotmeter.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.TreeSet;
import org.slotmeter.htcondor.ads.FinishedRun;
import org.slotmeter.htcondor.ads.JobAd;
import org.slotmeter.htcondor.ads.SlotAd;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.LongAds;
import org.slotmeter.htcondor.classad.SyntaxException;

/** Whatever parses can be evaluated, read as a job or a slot, and written. */
public final class ClassAdFuzzer {
    private ClassAdFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        outcomeOf(input);
    }

    public static String outcomeOf(byte[] input) {
        String text = new String(input, UTF_8);
        LongAds.parseAll(text).forEach(ClassAdFuzzer::use);
        try {
            ClassAd ad = ClassAd.parse(text);
            use(ad);
            return "names " + new TreeSet<>(ad.names());
        } catch (SyntaxException refused) {
            return "refused: " + refused.getMessage();
        }
    }

    private static void use(ClassAd ad) {
        ad.names().forEach(name -> ad.evaluate(name, ad));
        JobAd.of(ad);
        SlotAd.of(ad);
        FinishedRun.of(ad);
        ad.unparse();
    }
}
