/** The Java half of {@code slotmeter run}. */
@NullMarked
package org.slotmeter.cli.run;

import org.jspecify.annotations.NullMarked;
