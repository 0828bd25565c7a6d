/** The commands that open a collector's store themselves. */
@NullMarked
package org.slotmeter.cli.store;

import org.jspecify.annotations.NullMarked;
