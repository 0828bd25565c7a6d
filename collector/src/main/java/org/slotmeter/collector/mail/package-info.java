/** Mails owners about their jobs' troubles and waste. */
@NullMarked
package org.slotmeter.collector.mail;

import org.jspecify.annotations.NullMarked;
