/** ClassAds: reading the long form, and evaluating expressions. */
@NullMarked
package org.slotmeter.htcondor.classad;

import org.jspecify.annotations.NullMarked;
