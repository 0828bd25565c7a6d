/** Joins what many files say into one history for each job, and works out which of its figures can be believed. */
@NullMarked
package org.slotmeter.htcondor.history;

import org.jspecify.annotations.NullMarked;
