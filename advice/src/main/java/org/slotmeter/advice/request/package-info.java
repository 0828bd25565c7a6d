/** What to request, worked out from past runs. */
@NullMarked
package org.slotmeter.advice.request;

import org.jspecify.annotations.NullMarked;
