package org.slotmeter.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Text;

/** Columns of text, each as wide as its widest cell. Control characters never reach the terminal. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Integer> rightAligned = new HashSet<>();
    private String indent = "";

    /** With no headings, there is no heading row. */
    Table(String... headings) {
        if (headings.length > 0) {
            rows.add(List.of(headings));
        }
    }

    /** Columns count from 0. */
    Table rightAligned(int... columns) {
        Arrays.stream(columns).forEach(rightAligned::add);
        return this;
    }

    Table indented() {
        indent = "  ";
        return this;
    }

    /** Null shows as a dash, and a {@link Labelled} value as its label. */
    Table row(@Nullable Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell == null
                        ? "-"
                        : cell instanceof Labelled value ? value.label() : Text.printable(cell.toString()))
                .toList());
        return this;
    }

    /** A size, or a dash where it is unknown. */
    static String size(@Nullable Long bytes) {
        return bytes == null ? "-" : Sizes.format(bytes);
    }

    void print(PrintWriter out) {
        Map<Integer, Integer> widths = new HashMap<>();
        rows.forEach(row -> IntStream.range(0, row.size())
                .forEach(column -> widths.merge(column, width(row.get(column)), Math::max)));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths.getOrDefault(column, 0) - width(cell));
                line.append(rightAligned.contains(column) ? padding + cell : cell + padding)
                        .append("  ");
            }
            out.println(line.toString().stripTrailing());
        }
        out.flush();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
