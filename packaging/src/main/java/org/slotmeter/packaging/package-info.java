/** Makes the parts of the packages that follow from the command line's own description. It is not shipped. */
@NullMarked
package org.slotmeter.packaging;

import org.jspecify.annotations.NullMarked;
