/** What each version of HTCondor counts, and how it rounds. */
@NullMarked
package org.slotmeter.htcondor.accounting;

import org.jspecify.annotations.NullMarked;
