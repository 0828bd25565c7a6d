/** Who may read what: sign-in through a proxy, and signed links and tokens. */
@NullMarked
package org.slotmeter.collector.access;

import org.jspecify.annotations.NullMarked;
