package org.slotmeter.htcondor.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassAdTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "((ResidentSetSize + 1023) / 1024); 101",
                "ifthenelse(Missing =!= undefined, Missing, (residentsetsize + 1023) / 1024); 101",
                "ceiling(ifThenElse(JobVMMemory isnt undefined, JobVMMemory, MY.ResidentSetSize / 1024.0)); 101",
                "2048.0; 2048",
                "MAX({1024, (3 + 1) * 1.25}) * 1024; 1048576",
                "quantize(0, {128}); 128",
                "quantize(129, {128}); 256",
                "Missing ?: 7; 7",
                "false && Missing ? 1 : 2; 2",
                "(Missing || true) + 2 * 3; 7",
                "-7 / 2; -3",
                "1 / 0;",
                "Missing + 1;",
                "X + 1;",
                "1 +;",
                "\"text\";"
            })
    void evaluatesRequests(String expression, Long expected) {
        assertThat(LongAds.parseOne("ResidentSetSize = 103356\nX = " + expression)
                        .number("x"))
                .isEqualTo(expected);
    }

    @Test
    void aBackslashEscapesOnlyAQuoteAndNotTheLast() {
        ClassAd ad = LongAds.parseOne("A = \"C:\\work\\\"\nB = \"say \\\"hi\\\" \\n\"");

        assertThat(ad.text("A")).isEqualTo("C:\\work\\");
        assertThat(ad.text("B")).isEqualTo("say \"hi\" \\n");
    }

    @Test
    void textLosesItsControlCharacters() {
        assertThat(LongAds.parseOne("A = \"x\u001b[2Jy\"").text("A")).isEqualTo("x?[2Jy");
    }

    @Test
    void anotherSpellingGivesTheSameAd() {
        ClassAd ad = LongAds.parseOne("\uFEFFOWNER=\"ada\"\r\n\r\n# note\r\n  ProcId =\t1 \r\nprocid = 2");

        assertThat(ad.text("Owner")).isEqualTo("ada");
        assertThat(ad.number("ProcId")).isEqualTo(2);
    }

    @Test
    void blankLinesAndBannersSeparateAds() {
        assertThat(LongAds.parseAll("A = 1\n\n\nA = 2\n*** Offset = 0\nA = 3"))
                .extracting(ad -> ad.number("A"))
                .containsExactly(1L, 2L, 3L);
    }

    @Test
    void anAdBuiltToBeExpensiveIsAnError() {
        String doubling = IntStream.range(0, 60)
                .mapToObj(i -> "A%d = A%d + A%d\n".formatted(i, i + 1, i + 1))
                .collect(Collectors.joining());

        assertThat(LongAds.parseOne(doubling + "A60 = 1").number("A0")).isNull();
        assertThat(LongAds.parseOne("A = " + "(".repeat(100_000)).number("A")).isNull();
        assertThat(LongAds.parseOne("A = 1" + "+1".repeat(100_000)).number("A")).isNull();
    }
}
