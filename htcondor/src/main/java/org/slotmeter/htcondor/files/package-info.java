/** Reads HTCondor's event logs and ads as a stream, in whichever form they were written or pasted. */
@NullMarked
package org.slotmeter.htcondor.files;

import org.jspecify.annotations.NullMarked;
