package org.slotmeter.advice.explain;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.htcondor.classad.Operator;
import org.slotmeter.htcondor.classad.Value;
import org.slotmeter.htcondor.history.Resource;
import org.slotmeter.protocol.model.Text;

/**
 * One of the conditions that a job's requirements join with {@code &&}.
 *
 * @param names all that it refers to, in lower case
 */
record Clause(Expression expression, ClassAd job, Set<String> names) {
    private static final Set<String> SIZES = Set.of("memory", "disk", "cpus", "gpus");
    private static final int MAX_CLAUSES = 200;

    /** What a slot has and what the job wants, for a clause that compares two numbers. */
    record Amounts(double has, double wanted) {
        double gap() {
            return Math.abs(wanted - has);
        }
    }

    static List<Clause> allOf(ClassAd job) {
        List<Clause> clauses = new ArrayList<>();
        Set<String> opened = new HashSet<>();
        Deque<Expression> pending = new ArrayDeque<>();
        Optional.ofNullable(job.expression("Requirements")).ifPresent(pending::push);
        while (!pending.isEmpty()) {
            Expression next = pending.pop().withoutParentheses();
            boolean room = clauses.size() + pending.size() < MAX_CLAUSES;
            if (room && next instanceof Expression.Binary both && both.operator() == Operator.AND) {
                pending.push(both.right());
                pending.push(both.left());
            } else if (next instanceof Expression.Reference name
                    && job.expression(name.name()) instanceof Expression.Binary definition
                    && opened.add(name.name())) {
                pending.push(definition);
            } else {
                clauses.add(new Clause(next, job, job.namesBehind(next)));
            }
        }
        return clauses;
    }

    /** The clause that submit adds, for a job whose requirements the files do not hold. */
    static Clause fits(Resource resource, long request) {
        String name = "Request" + resource.attribute;
        Expression expression = new Expression.Binary(
                Operator.AT_LEAST,
                new Expression.Selection(new Expression.Reference("TARGET"), resource.attribute),
                new Expression.Reference(name));
        ClassAd job = new ClassAd.Builder()
                .put(name, new Expression.Literal(new Value.Int(request)))
                .build();
        return new Clause(expression, job, job.namesBehind(expression));
    }

    Value in(ClassAd slot) {
        return expression.evaluate(job, slot).truth();
    }

    /** Equal for clauses that every slot answers alike. */
    String key() {
        return expression.unparse() + job.project(names).unparse();
    }

    String text() {
        return Text.printable(expression.unparse());
    }

    boolean isAboutSize() {
        return !Collections.disjoint(names, SIZES) && comparison() != null;
    }

    @Nullable
    Resource resource() {
        return names.contains("memory") ? Resource.MEMORY : names.contains("disk") ? Resource.DISK : null;
    }

    @Nullable
    Amounts amounts(ClassAd slot) {
        Expression.Binary comparison = comparison();
        if (comparison == null) {
            return null;
        }
        // The job's side is the one that has a value with no slot at all.
        boolean jobOnLeft = comparison.left().evaluate(job, ClassAd.EMPTY).asNumber() != null;
        Double has = (jobOnLeft ? comparison.right() : comparison.left())
                .evaluate(job, slot)
                .asNumber();
        Double wanted = (jobOnLeft ? comparison.left() : comparison.right())
                .evaluate(job, slot)
                .asNumber();
        return has == null || wanted == null ? null : new Amounts(has, wanted);
    }

    private Expression.@Nullable Binary comparison() {
        return expression instanceof Expression.Binary binary
                        && binary.operator().orders()
                ? binary
                : null;
    }
}
