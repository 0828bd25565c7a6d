package org.slotmeter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Collectors;
import org.slotmeter.daemon.Systemd;
import org.slotmeter.protocol.model.Text;

/**
 * Sends logs to standard error, at the level in {@code SLOTMETER_LOG}. It is set up in code because Logback's XML
 * reader costs time and memory at every start; {@code -Dlogback.configurationFile} still takes its place.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    /** The journal stamps lines itself, and reads a priority from the start of each. */
    private static final class OneLine extends LayoutBase<ILoggingEvent> {
        private static final Map<Level, String> PRIORITIES =
                Map.of(Level.ERROR, "<3>", Level.WARN, "<4>", Level.INFO, "<6>");

        private final boolean toJournal = Systemd.logsToJournal();

        @Override
        public String doLayout(ILoggingEvent event) {
            String text = Text.printable(event.getFormattedMessage()) + "\n"
                    + ThrowableProxyUtil.asString(event.getThrowableProxy());
            if (!toJournal) {
                return event.getInstant().truncatedTo(ChronoUnit.SECONDS) + " " + event.getLevel() + " " + text;
            }
            String priority = PRIORITIES.getOrDefault(event.getLevel(), "<7>");
            return text.lines().map(line -> priority + line + "\n").collect(Collectors.joining());
        }
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        if (System.getProperty("logback.configurationFile") != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        OneLine layout = new OneLine();
        layout.setContext(context);
        layout.start();
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setLayout(layout);
        encoder.setCharset(UTF_8);
        encoder.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setContext(context);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();
        context.getLogger("ROOT").addAppender(console);
        context.getLogger("ROOT").setLevel(Level.ERROR);
        context.getLogger("org.slotmeter").setLevel(Level.toLevel(System.getenv("SLOTMETER_LOG"), Level.INFO));
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
