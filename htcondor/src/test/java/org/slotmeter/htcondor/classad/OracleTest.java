package org.slotmeter.htcondor.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Compares the evaluator with HTCondor's own, on expressions that bench/classad-oracle generated and had
 * HTCondor 25.14.1 evaluate. {@code make check-classads} runs it on a fresh and larger set.
 */
class OracleTest {
    @Test
    void everyExpressionHasHtcondorsValue() throws Exception {
        Path file = Path.of(System.getProperty("classad.oracle", "src/test/resources/classad-oracle.tsv"));
        List<String> lines = Files.readAllLines(file);
        ClassAd job = ClassAd.parse(lines.get(0));
        ClassAd slot = ClassAd.parse(lines.get(1));
        List<String> differences = new ArrayList<>();
        int declined = 0;
        for (String line : lines.subList(2, lines.size())) {
            String[] cells = line.split("\t", -1);
            Expression expression = Expression.parse(cells[0]);
            Value expected = Expression.parse(cells[1]).evaluate(job, slot);
            Value found = expression.evaluate(job, slot);
            if (expression.answer(job, slot).doubt() != null) {
                declined++;
            } else if (!found.equals(expected)
                    || !Expression.parse(expression.unparse())
                            .evaluate(job, slot)
                            .equals(found)) {
                differences.add(line + "\tbut here " + new Expression.Literal(found).unparse());
            }
        }

        System.out.println("Reported as not checked: " + declined + " of " + (lines.size() - 2));
        assertThat(lines).hasSizeGreaterThan(1000);
        assertThat(declined).isLessThan(lines.size() / 50);
        differences.sort(Comparator.comparingInt(String::length));
        assertThat(differences.size())
                .as(differences.stream().limit(50).collect(Collectors.joining("\n", "\n", "\n")))
                .isZero();
    }
}
