/** The protobuf messages, and the model's way into and out of them. Decoding accepts any message that parses. */
@NullMarked
package org.slotmeter.protocol.wire;

import org.jspecify.annotations.NullMarked;
