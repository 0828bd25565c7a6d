package org.slotmeter.htcondor.classad;

/** The binary operators. One stands before any other that is its prefix, so the first that fits is the right one. */
public enum Operator {
    OR("||", 1),
    AND("&&", 2),
    BIT_OR("|", 3),
    BIT_XOR("^", 4),
    BIT_AND("&", 5),
    IS("=?=", 6),
    IS_NOT("=!=", 6),
    EQUAL("==", 6),
    NOT_EQUAL("!=", 6),
    SHIFT_LEFT("<<", 8),
    SHIFT_RIGHT_UNSIGNED(">>>", 8),
    SHIFT_RIGHT(">>", 8),
    AT_MOST("<=", 7),
    AT_LEAST(">=", 7),
    LESS("<", 7),
    GREATER(">", 7),
    PLUS("+", 9),
    MINUS("-", 9),
    TIMES("*", 10),
    DIVIDE("/", 10),
    REMAINDER("%", 10),
    IF_UNDEFINED("?:", 11);

    final String symbol;
    final int precedence;

    Operator(String symbol, int precedence) {
        this.symbol = symbol;
        this.precedence = precedence;
    }

    /** Whether it is one of {@code < <= >= >}. */
    public boolean orders() {
        return precedence == LESS.precedence;
    }
}
