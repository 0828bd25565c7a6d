/** What to request, worked out from past runs. */
@NullMarked
package org.slotmeter.htcondor.advice;

import org.jspecify.annotations.NullMarked;
