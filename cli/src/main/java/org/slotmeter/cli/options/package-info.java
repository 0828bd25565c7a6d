/** Flags that several commands share. */
@NullMarked
package org.slotmeter.cli.options;

import org.jspecify.annotations.NullMarked;
