/** Hands records to those who read them. */
@NullMarked
package org.slotmeter.agent.publish;

import org.jspecify.annotations.NullMarked;
