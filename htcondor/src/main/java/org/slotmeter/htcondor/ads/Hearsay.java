package org.slotmeter.htcondor.ads;

/** The attributes under which a job's ad is given what other files say of it. HTCondor itself writes none of them. */
public final class Hearsay {
    /** From {@code condor_q -better-analyze}: the clauses that no slot met, one on each line. */
    public static final String UNMET = "SlotmeterUnmetClauses";

    /** From the same: the slots that the job rejected, those that rejected it, and those that could run it. */
    public static final String REJECTED = "SlotmeterSlotsRejected";

    public static final String REFUSING = "SlotmeterSlotsRefusing";
    public static final String WILLING = "SlotmeterSlotsWilling";

    /** From DAGMan's output: why it counts the job's node as failed. */
    public static final String NODE_ERROR = "SlotmeterNodeError";

    private Hearsay() {}
}
