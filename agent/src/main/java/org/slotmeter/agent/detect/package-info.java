/** Alerts. Each rule is a pure function of what has been seen; the tracker decides when a finding fires and resolves. */
@NullMarked
package org.slotmeter.agent.detect;

import org.jspecify.annotations.NullMarked;
