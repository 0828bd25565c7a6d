/** Keeps slow and blocking work off the sampling thread, and within a budget. */
@NullMarked
package org.slotmeter.agent.work;

import org.jspecify.annotations.NullMarked;
