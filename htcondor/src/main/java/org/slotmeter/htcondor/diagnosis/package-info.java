/** Sets HTCondor's figures beside true ones and names the cause of each difference. Pure functions only. */
@NullMarked
package org.slotmeter.htcondor.diagnosis;

import org.jspecify.annotations.NullMarked;
