/** Which jobs may be sized, what past jobs teach, and what sizing would have saved. */
@NullMarked
package org.slotmeter.advice.sizing;

import org.jspecify.annotations.NullMarked;
