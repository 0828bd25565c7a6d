/** Certificates and tokens, read from files that may be replaced while a daemon runs. */
@NullMarked
package org.slotmeter.protocol.security;

import org.jspecify.annotations.NullMarked;
