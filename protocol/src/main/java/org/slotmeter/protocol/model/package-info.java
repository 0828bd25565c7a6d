/**
 * What slotmeter knows about a job, as plain values. Sizes are bytes. A figure that is unknown is null, never 0 or -1.
 * Component names, in snake case, are the fields of the JSON routes; {@link Figure} names those of a sample.
 */
@NullMarked
package org.slotmeter.protocol.model;

import org.jspecify.annotations.NullMarked;
