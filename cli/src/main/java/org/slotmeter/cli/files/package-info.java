/** The commands that read HTCondor's files. */
@NullMarked
package org.slotmeter.cli.files;

import org.jspecify.annotations.NullMarked;
