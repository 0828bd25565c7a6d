package org.slotmeter.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.function.Function;
import org.slotmeter.protocol.Endpoint;
import org.slotmeter.protocol.Quantities;
import org.slotmeter.protocol.SlotmeterException;
import org.slotmeter.protocol.http.JobQuery;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.UsageReport;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads flags' values, so that a mistake is reported in the parser's own words. */
final class Converters {
    private Converters() {}

    static <T extends Comparable<T>> T within(Function<String, T> parser, String text, String least, String most) {
        T value = parser.apply(text);
        if (value.compareTo(parser.apply(least)) < 0 || value.compareTo(parser.apply(most)) > 0) {
            throw new IllegalArgumentException("'" + text + "' is not from " + least + " to " + most);
        }
        return value;
    }

    abstract static class Parsing<T> implements ITypeConverter<T> {
        private final Function<String, T> parser;

        Parsing(Function<String, T> parser) {
            this.parser = parser;
        }

        @Override
        public T convert(String text) {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException | SlotmeterException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static final class ToEndpoint extends Parsing<Endpoint> {
        ToEndpoint() {
            super(Endpoint::parse);
        }
    }

    /** So that a check of the settings finds what would stop a start. */
    static final class ToReadableFile extends Parsing<Path> {
        ToReadableFile() {
            super(text -> {
                Path file = Path.of(text);
                if (!Files.isReadable(file)) {
                    throw new IllegalArgumentException("cannot read " + file + ": "
                            + (Files.notExists(file) ? "no such file or directory" : "permission denied"));
                }
                return file;
            });
        }
    }

    static final class ToSize extends Parsing<Long> {
        ToSize() {
            super(Quantities::parseSize);
        }
    }

    static final class ToDuration extends Parsing<Duration> {
        ToDuration() {
            super(Quantities::parseDuration);
        }
    }

    static final class ToDate extends Parsing<LocalDate> {
        ToDate() {
            super(Quantities::parseDate);
        }
    }

    static final class ToTime extends Parsing<Instant> {
        ToTime() {
            super(Quantities::parseTime);
        }
    }

    static final class ToCause extends Parsing<Cause> {
        ToCause() {
            super(text -> Quantities.parseLabel(Cause.class, text));
        }
    }

    static final class ToGrouping extends Parsing<UsageReport.By> {
        ToGrouping() {
            super(text -> Quantities.parseLabel(UsageReport.By.class, text));
        }
    }

    static final class ToStates extends Parsing<JobQuery.States> {
        ToStates() {
            super(text -> Quantities.parseLabel(JobQuery.States.class, text));
        }
    }
}
