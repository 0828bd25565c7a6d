/** The daemon that receives, stores and serves a pool's records. */
@NullMarked
package org.slotmeter.collector;

import org.jspecify.annotations.NullMarked;
