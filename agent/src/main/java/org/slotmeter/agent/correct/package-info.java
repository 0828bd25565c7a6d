/** Turns readings into a job's record: its peak, its corrections and its ending. Nothing here reads the machine. */
@NullMarked
package org.slotmeter.agent.correct;

import org.jspecify.annotations.NullMarked;
