/** Records as JSON, and back. */
@NullMarked
package org.slotmeter.protocol.json;

import org.jspecify.annotations.NullMarked;
