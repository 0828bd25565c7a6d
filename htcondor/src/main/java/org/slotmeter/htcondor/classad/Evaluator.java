package org.slotmeter.htcondor.classad;

import java.util.List;
import java.util.function.Supplier;

/** One evaluation. Its limits end cycles, and ads that are built to be expensive, with {@code error}. */
final class Evaluator {
    private static final int MAX_DEPTH = 200;
    private static final int MAX_STEPS = 10_000;

    private int depth;
    private int steps;

    Value evaluate(Expression expression, ClassAd my, ClassAd target) {
        if (++steps > MAX_STEPS || depth >= MAX_DEPTH) {
            return Value.Special.ERROR;
        }
        depth++;
        Value value = step(expression, my, target);
        depth--;
        return value;
    }

    private Value step(Expression expression, ClassAd my, ClassAd target) {
        if (expression instanceof Expression.Literal literal) {
            return literal.value();
        }
        if (expression instanceof Expression.Reference reference) {
            return resolve(reference, my, target);
        }
        if (expression instanceof Expression.Unary unary) {
            Value operand = evaluate(unary.operand(), my, target);
            return unary.operator().equals("!")
                    ? Operators.apply("==", Operators.truth(operand), new Value.Bool(false))
                    : Operators.apply(unary.operator(), new Value.Int(0), operand);
        }
        if (expression instanceof Expression.Binary binary) {
            return binary(binary, my, target);
        }
        if (expression instanceof Expression.Call call) {
            return call(call, my, target);
        }
        return new Value.Items(evaluateAll(((Expression.Items) expression).items(), my, target));
    }

    private Value resolve(Expression.Reference reference, ClassAd my, ClassAd target) {
        String scope = reference.scope();
        Expression mine = scope.isEmpty() || scope.equals("my") ? my.expression(reference.name()) : null;
        if (mine != null) {
            return evaluate(mine, my, target);
        }
        Expression theirs = scope.isEmpty() || scope.equals("target") ? target.expression(reference.name()) : null;
        return theirs == null ? Value.Special.UNDEFINED : evaluate(theirs, /* my= */ target, /* target= */ my);
    }

    private Value binary(Expression.Binary binary, ClassAd my, ClassAd target) {
        Value left = evaluate(binary.left(), my, target);
        Supplier<Value> right = () -> evaluate(binary.right(), my, target);
        return switch (binary.operator()) {
            case "?:" -> left == Value.Special.UNDEFINED ? right.get() : left;
            case "&&" -> logical(new Value.Bool(false), Operators.truth(left), right);
            case "||" -> logical(new Value.Bool(true), Operators.truth(left), right);
            default -> Operators.apply(binary.operator(), left, right.get());
        };
    }

    private static Value logical(Value decisive, Value left, Supplier<Value> lazyRight) {
        if (left.equals(decisive) || left == Value.Special.ERROR) {
            return left;
        }
        Value right = Operators.truth(lazyRight.get());
        return right.equals(decisive) || right instanceof Value.Special ? right : left;
    }

    private Value call(Expression.Call call, ClassAd my, ClassAd target) {
        List<Expression> arguments = call.arguments();
        if (call.function().equals("ifthenelse") && arguments.size() == 3) {
            Value condition = Operators.truth(evaluate(arguments.get(0), my, target));
            return condition instanceof Value.Bool bool
                    ? evaluate(arguments.get(bool.value() ? 1 : 2), my, target)
                    : condition;
        }
        return Functions.apply(call.function(), evaluateAll(arguments, my, target));
    }

    private List<Value> evaluateAll(List<Expression> expressions, ClassAd my, ClassAd target) {
        return expressions.stream().map(item -> evaluate(item, my, target)).toList();
    }
}
