/** Reads Docker's and Podman's API, on threads of its own: the sampling thread only ever sees what has arrived. */
@NullMarked
package org.slotmeter.agent.docker;

import org.jspecify.annotations.NullMarked;
