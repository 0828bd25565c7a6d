package org.slotmeter.collector.mail;

/**
 * One mail, as plain text.
 *
 * @param subject made only of our own words and numbers, since mail programs decode what looks encoded there
 */
record Letter(String subject, String body, String optOutUrl) {}
