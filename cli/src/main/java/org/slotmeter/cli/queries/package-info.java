/** The commands that ask a daemon. */
@NullMarked
package org.slotmeter.cli.queries;

import org.jspecify.annotations.NullMarked;
