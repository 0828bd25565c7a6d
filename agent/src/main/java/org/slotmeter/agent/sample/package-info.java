/** Reads what each job uses now: the cheapest counters at every tick, and dearer ones only after a change. */
@NullMarked
package org.slotmeter.agent.sample;

import org.jspecify.annotations.NullMarked;
