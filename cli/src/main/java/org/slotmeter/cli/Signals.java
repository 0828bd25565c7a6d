package org.slotmeter.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slotmeter.protocol.SlotmeterException;

/** Handles Unix signals. {@code sun.misc.Signal} is reached by reflection, as naming it is a warning that cannot be turned off. */
final class Signals {
    private Signals() {}

    /** Runs the action, in place of the JVM's own, each time that the signal (such as {@code TERM}) arrives. */
    static void on(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            Object proxy =
                    MethodHandleProxies.asInterfaceInstance(handler, MethodHandles.dropArguments(run, 0, signal));
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        } catch (ReflectiveOperationException e) {
            throw SlotmeterException.failed("this Java cannot handle SIG" + name, e);
        }
    }
}
