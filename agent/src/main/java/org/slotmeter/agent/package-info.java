/** The daemon on a worker. Data moves one way: discover, sample, correct, detect, publish. */
@NullMarked
package org.slotmeter.agent;

import org.jspecify.annotations.NullMarked;
