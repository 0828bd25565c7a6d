package org.slotmeter.htcondor.classad;

import java.util.List;

/** A parsed expression. */
sealed interface Expression {
    record Literal(Value value) implements Expression {}

    /** An attribute, with its scope ({@code my}, {@code target} or empty) in lower case. */
    record Reference(String scope, String name) implements Expression {}

    record Unary(String operator, Expression operand) implements Expression {}

    record Binary(String operator, Expression left, Expression right) implements Expression {}

    /** A function, named in lower case. {@code a ? b : c} is a call of {@code ifthenelse}. */
    record Call(String function, List<Expression> arguments) implements Expression {}

    record Items(List<Expression> items) implements Expression {}
}
