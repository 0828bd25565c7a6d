/** What the agent serves over HTTP. */
@NullMarked
package org.slotmeter.agent.publish.status;

import org.jspecify.annotations.NullMarked;
