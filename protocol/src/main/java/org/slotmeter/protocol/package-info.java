/** What every part of slotmeter shares: addresses, quantities, JSON and the failures that users see. */
@NullMarked
package org.slotmeter.protocol;

import org.jspecify.annotations.NullMarked;
