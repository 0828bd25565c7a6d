/** Runs HTCondor's own commands. */
@NullMarked
package org.slotmeter.htcondor.tools;

import org.jspecify.annotations.NullMarked;
