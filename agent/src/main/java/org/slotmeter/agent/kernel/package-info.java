/** Readers of /proc, cgroups and directories. Each starts from a {@link org.slotmeter.agent.kernel.HostRoot}. */
@NullMarked
package org.slotmeter.agent.kernel;

import org.jspecify.annotations.NullMarked;
