/** The commands that start or check a daemon. */
@NullMarked
package org.slotmeter.cli.daemons;

import org.jspecify.annotations.NullMarked;
