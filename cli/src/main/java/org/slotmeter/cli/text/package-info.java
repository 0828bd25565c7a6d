/** Tables, sentences and CSV for a terminal. */
@NullMarked
package org.slotmeter.cli.text;

import org.jspecify.annotations.NullMarked;
