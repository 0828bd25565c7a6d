/** Both ends of the stream from agent to collector. docs/protocol.md describes it. */
@NullMarked
package org.slotmeter.protocol.stream;

import org.jspecify.annotations.NullMarked;
