/** What every daemon needs in order to run: its threads, its settings, its signals and its lock. */
@NullMarked
package org.slotmeter.daemon;

import org.jspecify.annotations.NullMarked;
