package org.slotmeter.htcondor.classad;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Text;

/** A set of named expressions. Names ignore case; an expression is parsed when it is first needed. */
public final class ClassAd {
    public static final ClassAd EMPTY = new ClassAd(Map.of());

    private final Map<String, String> sources;
    private final Map<String, Expression> parsed = new ConcurrentHashMap<>();

    ClassAd(Map<String, String> sourcesByLowerCaseName) {
        this.sources = sourcesByLowerCaseName;
    }

    public Value evaluate(String name, ClassAd target) {
        return new Evaluator().evaluate(new Expression.Reference("my", name.toLowerCase(Locale.ROOT)), this, target);
    }

    /** The attribute as printable text, or null if it is not a string or is empty. */
    public @Nullable String text(String name) {
        return evaluate(name, EMPTY) instanceof Value.Str text && !text.value().isEmpty()
                ? Text.printable(text.value())
                : null;
    }

    /** The attribute rounded up to a whole number, since requests can be reals; null if it is not a number. */
    public @Nullable Long number(String name) {
        Value value = evaluate(name, EMPTY);
        if (value instanceof Value.Int whole) {
            return whole.value();
        }
        return value instanceof Value.Real real ? (long) Math.ceil(real.value()) : null;
    }

    public boolean isTrue(String name) {
        return Operators.truth(evaluate(name, EMPTY)).equals(new Value.Bool(true));
    }

    /** Whether the attribute's unparsed text holds a word. */
    public boolean mentions(String name, String word) {
        return sources.getOrDefault(name.toLowerCase(Locale.ROOT), "").contains(word);
    }

    @Nullable
    Expression expression(String lowerCaseName) {
        String source = sources.get(lowerCaseName);
        return source == null ? null : parsed.computeIfAbsent(lowerCaseName, name -> ExpressionParser.parse(source));
    }
}
