/** ClassAds: their expressions, parsed, evaluated and printed as HTCondor does. */
@NullMarked
package org.slotmeter.htcondor.classad;

import org.jspecify.annotations.NullMarked;
