package org.slotmeter.htcondor.files;

import org.slotmeter.htcondor.classad.ClassAd;

/** Receives what a file holds, in the file's order. */
public interface Contents {
    /** Whether an attribute in the long form is worth parsing. Most of a history file is of no use to anyone. */
    default boolean wants(String attribute) {
        return true;
    }

    void event(Event event);

    void jobAd(ClassAd ad);

    void slotAd(ClassAd ad);

    /** Something was skipped. Reading goes on. */
    void problem(long line, String message);
}
