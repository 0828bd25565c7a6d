package org.slotmeter.htcondor.files;

import java.util.List;
import java.util.regex.Pattern;

/** Names the files that are often given in place of a log, and says where the right one is. */
final class WrongFileHints {
    private record Kind(Pattern sign, String description) {}

    private static final Pattern SUBMIT_FILE = pattern("^\\h*+(executable|universe)\\h*+=\\h*+[^\"\\d\\h]");
    private static final List<Kind> KINDS = List.of(
            kind("\\A(PK\\x03|BZh|.7zXZ|\\(./.)", "an archive. Unpack it first: only gzip is read directly"),
            kind("\\x00", "a binary file"),
            new Kind(SUBMIT_FILE, "a submit file. Give the file that its 'log' line names"),
            kind("^\\h*+JOB\\h++\\S++\\h++\\S++", "a DAG file. Give its .nodes.log"),
            kind("condor_dagman|CONDOR_DAGMAN", "DAGMan's own output. Give the .nodes.log beside it"),
            kind("^\\d\\d/\\d\\d/\\d\\d \\d\\d:\\d\\d:\\d\\d", "a daemon's log. Give the job's event log"),
            kind(
                    "^-- Schedd:|^\\h*+ID\\h++OWNER|^Name\\h++OpSys",
                    "a table. Add -long to the command that printed it"));

    private WrongFileHints() {}

    static boolean isSubmitFile(String head) {
        // A mail may quote the submit file above the log.
        return SUBMIT_FILE.matcher(head).find()
                && !pattern("\\d{3}\\h++\\(\\d++\\.|\\b(ClusterId|MyType)\\h*+=")
                        .matcher(head)
                        .find();
    }

    /** Words to follow the refusal; empty if the kind is unknown. */
    static String guess(String head) {
        return KINDS.stream()
                .filter(kind -> kind.sign().matcher(head).find())
                .map(kind -> ": it looks like " + kind.description())
                .findFirst()
                .orElse("");
    }

    private static Kind kind(String sign, String description) {
        return new Kind(pattern(sign), description);
    }

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.MULTILINE | Pattern.CASE_INSENSITIVE);
    }
}
