/** The pool's records in SQLite or PostgreSQL. Batches are committed to an inbox, and folded into jobs afterwards. */
@NullMarked
package org.slotmeter.collector.store;

import org.jspecify.annotations.NullMarked;
