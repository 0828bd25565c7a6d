/**
 * The allowlist: the only attributes that leave an ad. Environment, arguments and claim ids may hold credentials, and
 * have no place in these records.
 */
@NullMarked
package org.slotmeter.htcondor.ads;

import org.jspecify.annotations.NullMarked;
