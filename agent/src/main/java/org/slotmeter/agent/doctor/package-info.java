/** {@code slotmeter doctor}: one look at the node, beside the data's path rather than on it. */
@NullMarked
package org.slotmeter.agent.doctor;

import org.jspecify.annotations.NullMarked;
