package org.slotmeter.agent.sample;

import org.jspecify.annotations.Nullable;
import org.slotmeter.agent.work.Moment;
import org.slotmeter.htcondor.accounting.Charge;

/**
 * What {@code /proc} says of a set of processes, in bytes.
 *
 * @param charge each page once
 * @param rssPrivate resident anonymous and shared pages, once for each process
 * @param highWater the sum of their high-water marks, swap and page tables
 * @param pssReadAt null, like {@code pss}, until shares have been read
 */
public record ProcessTotals(
        int count,
        Charge charge,
        long rssPrivate,
        long rssFile,
        long mappedFile,
        long virtual,
        long highWater,
        @Nullable Long pss,
        @Nullable Moment pssReadAt) {
    public static final ProcessTotals NONE = new ProcessTotals(0, Charge.NONE, 0, 0, 0, 0, 0, null, null);
}
