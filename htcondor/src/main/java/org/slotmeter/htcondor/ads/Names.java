package org.slotmeter.htcondor.ads;

import org.jspecify.annotations.Nullable;

/** Takes HTCondor's compound names apart. */
public final class Names {
    private Names() {}

    static @Nullable String before(char separator, @Nullable String name) {
        return name == null || name.indexOf(separator) < 0 ? name : name.substring(0, name.indexOf(separator));
    }

    /** {@code physics.cms.ada@example.org} is user {@code ada} in the group {@code physics.cms}. */
    public static @Nullable String group(@Nullable String accountingGroup, @Nullable String owner) {
        String name = before('@', accountingGroup);
        if (name == null || name.equals(owner)) {
            return null;
        }
        int end = owner != null && name.endsWith("." + owner)
                ? name.length() - owner.length() - 1
                : name.lastIndexOf('.');
        return end <= 0 ? name : name.substring(0, end);
    }
}
