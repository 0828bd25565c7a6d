/** Readers of /proc, cgroups and directories, and system calls. The host's paths start from a {@link org.slotmeter.agent.kernel.HostRoot}. */
@NullMarked
package org.slotmeter.agent.kernel;

import org.jspecify.annotations.NullMarked;
