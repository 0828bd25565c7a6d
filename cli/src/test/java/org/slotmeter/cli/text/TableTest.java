package org.slotmeter.cli.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
    private static List<String> printed(int columns) {
        StringWriter text = new StringWriter();
        new Table("JOB", "NAME", "SLOT", "USED", "WHY")
                .rightAligned(3)
                .optional("SLOT")
                .row("41.0", "\u89e3\u6790-with-a-long-name", "slot1_1", "824 MiB", "page-cache, shared-pages")
                .row("42.0", "\u001b[2Jx", null, "1 MiB", "")
                .print(new PrintWriter(text), columns);
        return text.toString().lines().toList();
    }

    @Test
    void withRoomNothingIsCutAndNoControlCharacterIsPrinted() {
        assertThat(printed(Integer.MAX_VALUE))
                .containsExactly(
                        "JOB   NAME                   SLOT        USED  WHY",
                        "41.0  \u89e3\u6790-with-a-long-name  slot1_1  824 MiB  page-cache, shared-pages",
                        "42.0  ?[2Jx                  -          1 MiB");
    }

    @Test
    void aNarrowTerminalLosesOptionalColumnsAndTextButNoFigure() {
        assertThat(printed(44))
                .containsExactly(
                        "JOB   NAME             USED  WHY",
                        "41.0  \u89e3\u6790-with...  824 MiB  page-cache,",
                        "                             shared-pages",
                        "42.0  ?[2Jx           1 MiB");
    }
}
