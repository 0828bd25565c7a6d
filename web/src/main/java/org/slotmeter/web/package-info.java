/** What every daemon serves. The page is in the resources of this package. */
@NullMarked
package org.slotmeter.web;

import org.jspecify.annotations.NullMarked;
