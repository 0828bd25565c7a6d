package org.slotmeter.htcondor.classad;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses one expression of a long-form ad. What it cannot parse evaluates to {@code error}. */
final class ExpressionParser {
    private static final int MAX_DEPTH = 64;
    private static final Pattern NUMBER = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+");

    /** Loosest first. Within a level, an operator stands before any that is its prefix. */
    private static final List<List<String>> PRECEDENCE = List.of(
            List.of("||"),
            List.of("&&"),
            List.of("=?=", "=!=", "==", "!=", "isnt", "is"),
            List.of("<=", ">=", "<", ">"),
            List.of("+", "-"),
            List.of("*", "/", "%"));

    private final String text;
    private int position;
    private int depth;

    private ExpressionParser(String text) {
        this.text = text;
    }

    static Expression parse(String text) {
        try {
            ExpressionParser parser = new ExpressionParser(text.strip());
            Expression expression = parser.conditional();
            if (parser.position == parser.text.length()) {
                return expression;
            }
        } catch (IllegalArgumentException malformed) {
            // Falls through to the same answer as trailing junk.
        }
        return new Expression.Literal(Value.Special.ERROR);
    }

    private Expression conditional() {
        descend();
        Expression result = binary(0);
        if (accept("?")) {
            if (accept(":")) {
                result = new Expression.Binary("?:", result, conditional());
            } else {
                Expression whenTrue = conditional();
                expect(":");
                result = new Expression.Call("ifthenelse", List.of(result, whenTrue, conditional()));
            }
        }
        depth--;
        return result;
    }

    private Expression binary(int level) {
        if (level == PRECEDENCE.size()) {
            return unary();
        }
        Expression left = binary(level + 1);
        for (String operator; (operator = acceptAny(PRECEDENCE.get(level))) != null; ) {
            left = new Expression.Binary(operator, left, binary(level + 1));
        }
        return left;
    }

    private Expression unary() {
        String operator = acceptAny(List.of("!", "-", "+"));
        if (operator == null) {
            return primary();
        }
        descend();
        Expression operand = unary();
        depth--;
        return new Expression.Unary(operator, operand);
    }

    private Expression primary() {
        if (accept("(")) {
            Expression inner = conditional();
            expect(")");
            return inner;
        }
        if (accept("{")) {
            return new Expression.Items(itemsUntil("}"));
        }
        if (accept("\"")) {
            return new Expression.Literal(new Value.Str(restOfString()));
        }
        String number = match(NUMBER);
        if (number == null) {
            return named();
        }
        // A whole number too big for a long is kept as a real, so that it can be seen to be impossible.
        boolean whole = number.chars().allMatch(Character::isDigit)
                && number.length() <= 19
                && new BigInteger(number).bitLength() < Long.SIZE;
        return new Expression.Literal(
                whole ? new Value.Int(Long.parseLong(number)) : new Value.Real(Double.parseDouble(number)));
    }

    private Expression named() {
        String name = name();
        if (accept("(")) {
            return new Expression.Call(name, itemsUntil(")"));
        }
        if (accept(".")) {
            return new Expression.Reference(name, name());
        }
        return switch (name) {
            case "true", "false" -> new Expression.Literal(new Value.Bool(name.equals("true")));
            case "undefined" -> new Expression.Literal(Value.Special.UNDEFINED);
            case "error" -> new Expression.Literal(Value.Special.ERROR);
            default -> new Expression.Reference("", name);
        };
    }

    private String name() {
        String name = match(NAME);
        if (name == null) {
            throw new IllegalArgumentException("expected a name");
        }
        return name.toLowerCase(Locale.ROOT);
    }

    private List<Expression> itemsUntil(String closing) {
        List<Expression> items = new ArrayList<>();
        if (!accept(closing)) {
            do {
                items.add(conditional());
            } while (accept(","));
            expect(closing);
        }
        return items;
    }

    /** The only escape is a backslash before a quote, and not even that at the end of the line. */
    private String restOfString() {
        StringBuilder value = new StringBuilder();
        while (position < text.length()) {
            char next = text.charAt(position++);
            if (next == '"') {
                return value.toString();
            }
            boolean escape = next == '\\' && position < text.length() - 1 && text.charAt(position) == '"';
            value.append(escape ? text.charAt(position++) : next);
        }
        throw new IllegalArgumentException("unclosed string");
    }

    private void descend() {
        if (++depth > MAX_DEPTH) {
            throw new IllegalArgumentException("nested too deeply");
        }
    }

    private @Nullable String match(Pattern pattern) {
        skipSpace();
        Matcher matcher = pattern.matcher(text).region(position, text.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        position = matcher.end();
        return matcher.group();
    }

    private @Nullable String acceptAny(List<String> tokens) {
        for (String token : tokens) {
            if (accept(token)) {
                return token;
            }
        }
        return null;
    }

    private boolean accept(String token) {
        skipSpace();
        int end = position + token.length();
        if (!text.regionMatches(true, position, token, 0, token.length())
                || (Character.isLetter(token.charAt(0))
                        && end < text.length()
                        && Character.isJavaIdentifierPart(text.charAt(end)))) {
            return false;
        }
        position = end;
        return true;
    }

    private void expect(String token) {
        if (!accept(token)) {
            throw new IllegalArgumentException("expected " + token);
        }
    }

    private void skipSpace() {
        while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
            position++;
        }
    }
}
