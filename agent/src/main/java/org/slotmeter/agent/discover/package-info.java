/** Which jobs there are, who they are, and which processes, cgroups and containers belong to each. */
@NullMarked
package org.slotmeter.agent.discover;

import org.jspecify.annotations.NullMarked;
