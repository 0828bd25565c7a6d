package org.slotmeter.htcondor.classad;

import java.util.List;

/** The result of evaluating an expression. */
public sealed interface Value {
    enum Special implements Value {
        UNDEFINED,
        ERROR
    }

    record Bool(boolean value) implements Value {}

    record Int(long value) implements Value {}

    record Real(double value) implements Value {}

    record Str(String value) implements Value {}

    record Items(List<Value> values) implements Value {}
}
