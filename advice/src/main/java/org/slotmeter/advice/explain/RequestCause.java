package org.slotmeter.advice.explain;

import org.slotmeter.protocol.model.Labelled;

/** The causes that only files show. The others are those of {@link org.slotmeter.protocol.model.Cause}. */
enum RequestCause implements Labelled {
    REQUEST_RATCHET,
    SLOT_TOO_SMALL,
    KILLED_AT_LIMIT,
    OVER_REQUEST,
    UNDER_REQUEST,
    /** A clause of the requirements that no slot meets, and that is not about size. */
    UNMET_REQUIREMENT
}
