package org.slotmeter.sizer;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.slotmeter.htcondor.tools.Tool;
import org.slotmeter.protocol.SlotmeterException;

/** HTCondor's commands, for callers to which a failure is a {@link SlotmeterException}. */
final class Tools {
    private Tools() {}

    /** Its output. */
    static String run(String... command) {
        return run(List.of(command), Map.of(), true, Tool::text);
    }

    static <T> T run(
            List<String> command, Map<String, String> environment, boolean mustSucceed, Tool.Reader<T> reader) {
        try {
            return Tool.run(command, environment, mustSucceed, reader);
        } catch (Tool.Failed refused) {
            throw SlotmeterException.failed(String.valueOf(refused.getMessage()));
        } catch (IOException failure) {
            throw SlotmeterException.failed("cannot use " + command.get(0), failure);
        }
    }
}
