package org.slotmeter.sizer;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slotmeter.advice.sizing.Candidate;
import org.slotmeter.htcondor.ads.SizerMarks;
import org.slotmeter.htcondor.history.NameStems;
import org.slotmeter.protocol.model.Sizes;

/**
 * The configuration that makes the schedd size new jobs. It never changes: each job is looked up in a map, and one that
 * has no sound and current line there is left as it is. Only numbers ever pass through a macro.
 */
final class Transform {
    static final String NAME = "Slotmeter";

    /** Sizing a job takes longer than submitting it, so the rest of a large cluster is sized in the queue. Nobody waits for a factory. */
    private static final String AMONG_THE_FIRST = "(ProcId < 10 || JobMaterializeDigestFile isnt undefined)";

    private static final String SEPARATOR = "[-_.:+ ]";
    private static final String IN_A_WORD = "[^-_.:+ ]";
    private static final String COUNTER =
            "(?<!" + IN_A_WORD + ")([0-9]+|(?=" + IN_A_WORD + "*[0-9])[0-9a-fA-F]{8,})(?!" + IN_A_WORD + ")";
    private static final String NUMBERED = "(?<=" + SEPARATOR + ")(?!" + NameStems.STAGE_WORD + "(?!" + IN_A_WORD + "))"
            + IN_A_WORD + "*[0-9]" + IN_A_WORD + "*";
    private static final String NODE = without("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "DAGNodeName");

    /** {@code Labels.name}, as the schedd can work it out. Where the two differ, the job is sized in the queue instead. */
    private static final String JOB_NAME = "isString(DAGNodeName) ? strcat("
            + without("^.*/|[.]nodes[.]log$", "DAGManNodesLog ?: \"\"") + ", "
            + "replaceall(regexp(\"" + COUNTER + "\", DAGNodeName) ? \"" + COUNTER + "|" + NUMBERED + "\" : regexp(\""
            + SEPARATOR + "\", DAGNodeName) ? \"" + SEPARATOR + IN_A_WORD + "*[0-9]" + IN_A_WORD
            + "*\" : \"[0-9]+\", " + NODE + ", \"\")"
            + ") : isString(JobBatchName) && !regexp(\"^((ID|CMD|DAG): .*|.+[+][0-9]+|[0-9]*)$\", JobBatchName) ? JobBatchName : "
            + without("^.*/", "Cmd");

    private static final String KEY =
            "strcat(Owner, \":\", " + plain(JOB_NAME) + ", \":\", " + plain("AcctGroup ?: \"\"") + ", \":\", "
                    + amount("RequestMemory") + ", \":\", " + amount("RequestDisk") + ")";

    private Transform() {}

    /** The key of a job's line in the map. It starts with the owner, whom the schedd sets and whose name has no colon. */
    static String key(Candidate job) {
        return String.join(
                ":",
                job.kind().owner(),
                job.kind().name(),
                Candidate.plain(job.group()),
                Long.toString(job.memoryMib()),
                job.diskKib() == null || job.defaultDisk() ? "x" : job.diskKib().toString());
    }

    /** The first number is the sum of the others, so that a damaged line is known. */
    static String value(Size size, SizerMode mode, long expiresAt) {
        List<Long> facts = List.of(
                expiresAt,
                mode == SizerMode.APPLY ? 2L : mode == SizerMode.WARN ? 1L : 0L,
                size.since(),
                size.decision().runs(),
                Sizes.orZero(size.decision().diskKib()));
        List<Long> rungs = size.decision().rungs();
        long sum = Stream.concat(facts.stream(), rungs.stream())
                .mapToLong(each -> each)
                .sum();
        return sum + "," + joined(facts) + "-" + joined(rungs);
    }

    static String joined(List<Long> numbers) {
        return numbers.stream().map(Object::toString).collect(Collectors.joining(","));
    }

    static String configuration(Path map, String notExempt) {
        SizedAd ad = new SizedAd("$(asked)", "$(first)", "$(rungs)", "$(since)", "$(runs)");
        String diskChange = SizedAd.diskChange("$(askedDisk)", "$(disk)");
        return """
            # Written by 'slotmeter sizer' at each start. Changes to it are lost.
            SCHEDD_CLASSAD_USER_MAP_NAMES = $(SCHEDD_CLASSAD_USER_MAP_NAMES) Slotmeter
            CLASSAD_USER_MAPFILE_Slotmeter = %s

            JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Slotmeter
            JOB_TRANSFORM_Slotmeter @=end
            REQUIREMENTS %s && %s is undefined && %s && %s
            EVALMACRO line replaceall("[^-0-9,]", string(userMap("Slotmeter", %s) ?: ""), "")
            EVALMACRO found regexp("^([1-9][0-9]{0,14},|0,){5}([1-9][0-9]{0,14}|0)-[1-9][0-9]{0,14}(,[1-9][0-9]{0,14}){0,3}$", "$(line)") is true
            if $(found)
            EVALMACRO facts split("$(line)", "-")[0]
            EVALMACRO rungs split("$(line)", "-")[1]
            EVALMACRO sound (sum({$(facts),$(rungs)}) == 2 * {$(facts)}[0] && time() < {$(facts)}[1]) is true
            if $(sound)
            # A slot from before the submit was cut for other work. The time is rounded, to keep autoclusters few.
            EVALMACRO since max({{$(facts)}[3], time() / 600 * 600})
            EVALMACRO runs {$(facts)}[4]
            EVALMACRO disk {$(facts)}[5]
            EVALMACRO first {$(rungs)}[0]
            EVALMACRO asked RequestMemory
            EVALMACRO sizesDisk ($(disk) > 0 && $(disk) >= 1280 * (TransferInputSizeMB ?: 0)) is true
            EVALMACRO applies {$(facts)}[2] == 2
            if $(sizesDisk)
            EVALMACRO askedDisk RequestDisk
            endif
            if $(applies)
            # A factory's jobs are sized one by one as they appear, each by the map of its day.
            EVALMACRO isJob JobFactoryId is undefined
            if $(isJob)
            %s
            if $(sizesDisk)
            %s
            SET SlotmeterSizing %s
            else
            SET SlotmeterSizing %s
            endif
            endif
            else
            SET %s {$(rungs)}
            EVALSET SlotmeterWarnsOwner {$(facts)}[2] == 1
            if $(sizesDisk)
            SET SlotmeterSizing %s
            else
            SET SlotmeterSizing %s
            endif
            endif
            endif
            endif
            @end

            SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) Slotmeter
            SUBMIT_REQUIREMENT_Slotmeter = (SlotmeterWarnsOwner && isString(SlotmeterSizing)) isnt true
            SUBMIT_REQUIREMENT_Slotmeter_REASON = SlotmeterSizing
            SUBMIT_REQUIREMENT_Slotmeter_IS_WARNING = true
            """.formatted(
                        map,
                        AMONG_THE_FIRST,
                        SizerMarks.OWNERS_MEMORY,
                        Candidate.CONDITION,
                        notExempt,
                        KEY,
                        sets(ad.memory(false)),
                        sets(SizedAd.disk("$(askedDisk)", "$(disk)")),
                        ad.note(true, diskChange),
                        ad.note(true, null),
                        SizerMarks.LADDER,
                        ad.note(false, diskChange),
                        ad.note(false, null));
    }

    private static String sets(Map<String, String> attributes) {
        return attributes.entrySet().stream()
                .map(each -> "SET " + each.getKey() + " " + each.getValue())
                .collect(Collectors.joining("\n"));
    }

    private static String amount(String request) {
        return "regexp(\"^[0-9]+$\", unparse(" + request + ")) ? " + request + " : \"x\"";
    }

    private static String plain(String text) {
        return without("[[:space:][:cntrl:][:punct:]]+", text);
    }

    private static String without(String pattern, String text) {
        return "replaceall(\"" + pattern + "\", " + text + ", \"\")";
    }
}
