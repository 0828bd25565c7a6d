/** The {@code slotmeter} command: flags in, tables out. */
@NullMarked
package org.slotmeter.cli;

import org.jspecify.annotations.NullMarked;
