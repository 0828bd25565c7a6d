/** {@code /metrics}, in Prometheus's text format. */
@NullMarked
package org.slotmeter.protocol.metrics;

import org.jspecify.annotations.NullMarked;
