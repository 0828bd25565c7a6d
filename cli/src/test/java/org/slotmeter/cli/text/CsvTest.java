package org.slotmeter.cli.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotmeter.protocol.model.Cause;

class CsvTest {
    private static String row(Object... cells) {
        StringWriter text = new StringWriter();
        new Csv(new PrintWriter(text)).row(cells);
        return text.toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1", "@SUM(A1)", " =1"})
    void textThatStartsLikeAFormulaStaysText(String text) {
        assertThat(row(text)).isEqualTo("'" + text + "\r\n");
    }

    @Test
    void numbersStayNumbersAndSeparatorsAreQuoted() {
        assertThat(row(-1, 0.000001, 1e12, null, Cause.PAGE_CACHE, "a,b", "x;=1", "say \"hi\""))
                .isEqualTo("-1,0.000001,1000000000000,,page-cache,\"a,b\",\"x;=1\",\"say \"\"hi\"\"\"\r\n");
    }
}
