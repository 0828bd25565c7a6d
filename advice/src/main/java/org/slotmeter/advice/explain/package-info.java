/** Says what is wrong with a job's figures, from its files. Each rule is a pure function of the evidence. */
@NullMarked
package org.slotmeter.advice.explain;

import org.jspecify.annotations.NullMarked;
