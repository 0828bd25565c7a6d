package org.slotmeter.htcondor.files;

import org.slotmeter.htcondor.classad.ClassAd;

/** Receives what a file holds, in the file's order. */
public interface Contents {
    void event(Event event);

    void jobAd(ClassAd ad);

    void slotAd(ClassAd ad);

    /** Something was skipped. Reading goes on. */
    void problem(long line, String message);
}
