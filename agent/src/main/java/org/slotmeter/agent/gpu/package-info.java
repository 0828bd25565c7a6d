/** Reads the node's cards: NVIDIA's through a helper process, and AMD's through the kernel's files. */
@NullMarked
package org.slotmeter.agent.gpu;

import org.jspecify.annotations.NullMarked;
