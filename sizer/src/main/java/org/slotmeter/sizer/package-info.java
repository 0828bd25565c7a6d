/** The daemon on an access point, which sizes jobs at submit and in the queue. */
@NullMarked
package org.slotmeter.sizer;

import org.jspecify.annotations.NullMarked;
