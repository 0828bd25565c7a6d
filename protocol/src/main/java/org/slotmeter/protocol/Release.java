package org.slotmeter.protocol;

import static java.util.Objects.requireNonNullElse;

/** Which release of slotmeter this is. */
public final class Release {
    /** From the jar's manifest, which classes run from a build directory lack. */
    public static final String VERSION =
            requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "unreleased");

    private Release() {}
}
