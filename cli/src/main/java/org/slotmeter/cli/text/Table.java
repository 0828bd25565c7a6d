package org.slotmeter.cli.text;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Labelled;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.model.Text;

/** Columns of text that fit the terminal. Control characters never reach it. */
public final class Table {
    private static final String GAP = "  ";
    private static final int NARROWEST_TEXT = 8;

    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Integer> rightAligned = new HashSet<>();
    private List<String> optional = List.of();
    private String indent = "";

    /** With no headings, there is no heading row. */
    public Table(String... headings) {
        if (headings.length > 0) {
            rows.add(List.of(headings));
        }
    }

    /** Columns count from 0. */
    public Table rightAligned(int... columns) {
        Arrays.stream(columns).forEach(rightAligned::add);
        return this;
    }

    /** The headings of the columns that a narrow terminal does without, first to go first. */
    public Table optional(String... headings) {
        optional = List.of(headings);
        return this;
    }

    public Table indented() {
        indent = GAP;
        return this;
    }

    /** Null shows as a dash, and a {@link Labelled} value as its label. */
    public Table row(@Nullable Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell == null
                        ? "-"
                        : cell instanceof Labelled value ? value.label() : Text.printable(cell.toString()))
                .toList());
        return this;
    }

    /** A size, or a dash where it is unknown. */
    public static String size(@Nullable Long bytes) {
        return bytes == null ? "-" : Sizes.format(bytes);
    }

    public void print(PrintWriter out) {
        print(out, Terminal.columns());
    }

    public void print(PrintWriter out, int columns) {
        if (rows.isEmpty()) {
            return;
        }
        NavigableMap<Integer, Integer> widths = fittedWidths(columns - indent.length());
        int last = widths.lastKey();
        for (List<String> row : rows) {
            StringBuilder start = new StringBuilder(indent);
            widths.headMap(last)
                    .forEach((column, width) -> start.append(
                                    padded(Terminal.shortened(cell(row, column), width), column, width))
                            .append(GAP));
            String prefix = start.toString();
            int width = requireNonNull(widths.get(last));
            for (String line : Terminal.wrapped(cell(row, last), width)) {
                out.println((prefix + padded(line, last, width)).stripTrailing());
                prefix = " ".repeat(Terminal.widthOf(prefix));
            }
        }
        out.flush();
    }

    /** The last column wraps, then optional columns go, then the widest text is cut. Figures are never cut. */
    private NavigableMap<Integer, Integer> fittedWidths(int room) {
        NavigableMap<Integer, Integer> widths = new TreeMap<>();
        rows.forEach(row -> IntStream.range(0, row.size())
                .forEach(column -> widths.merge(column, Terminal.widthOf(row.get(column)), Math::max)));
        int last = widths.lastKey();
        int whole = widths.lastEntry().getValue();
        if (!rightAligned.contains(last)) {
            widths.put(
                    last,
                    rows.stream()
                            .flatMap(row -> Arrays.stream(cell(row, last).split(" ", -1)))
                            .mapToInt(Terminal::widthOf)
                            .reduce(Math.min(whole, 15), Math::max));
        }
        for (String heading : optional) {
            if (total(widths) > room) {
                widths.remove(rows.get(0).indexOf(heading));
            }
        }
        while (total(widths) > room) {
            Optional<Map.Entry<Integer, Integer>> widest = widths.headMap(last).entrySet().stream()
                    .filter(column -> !rightAligned.contains(column.getKey()) && column.getValue() > NARROWEST_TEXT)
                    .max(Map.Entry.comparingByValue());
            if (widest.isEmpty()) {
                break;
            }
            widths.merge(widest.get().getKey(), -1, Integer::sum);
        }
        widths.merge(
                last,
                Math.min(whole, Math.max(0, room - total(widths))),
                (least, spare) -> Math.min(whole, least + spare));
        return widths;
    }

    private static int total(Map<Integer, Integer> widths) {
        return widths.values().stream().mapToInt(width -> width + GAP.length()).sum() - GAP.length();
    }

    private static String cell(List<String> row, int column) {
        return column < row.size() ? row.get(column) : "";
    }

    private String padded(String cell, int column, int width) {
        String padding = " ".repeat(Math.max(0, width - Terminal.widthOf(cell)));
        return rightAligned.contains(column) ? padding + cell : cell + padding;
    }
}
