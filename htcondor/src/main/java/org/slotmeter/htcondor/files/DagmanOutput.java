package org.slotmeter.htcondor.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotmeter.htcondor.ads.Hearsay;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.Expression;
import org.slotmeter.protocol.model.Text;

/** Reads from a {@code .dagman.out} file the nodes that had failed when the DAG last ended. Each becomes a job's ad. */
final class DagmanOutput {
    private static final int MOST_NODES = 1_000_000;
    private static final Pattern DETAIL = Pattern.compile("\\b(Node Name|Error|(?:HT)?Condor Job ID): (.*)");
    private static final Pattern ID = Pattern.compile("\\((\\d{1,9})\\.(\\d{1,9})");

    private DagmanOutput() {}

    static void read(TextInput in, ContentsRouter router) throws IOException {
        List<ClassAd.Builder> failed = new ArrayList<>();
        boolean listing = true;
        for (String line; (line = in.readLine()) != null; ) {
            if (line.contains("(CONDOR_DAGMAN) STARTING UP") || line.contains("(s) failed:")) {
                failed.clear();
                listing = line.contains("failed");
            }
            listing &= !line.contains("<END>");
            Matcher detail = DETAIL.matcher(line);
            if (listing && detail.find() && failed.size() < MOST_NODES) {
                add(detail.group(1), Text.printable(detail.group(2).strip()), failed);
            }
        }
        router.event(null);
        failed.stream().filter(node -> node.has(Hearsay.NODE_ERROR)).forEach(node -> router.ad(node.build(), 1));
    }

    private static void add(String label, String value, List<ClassAd.Builder> failed) {
        if (label.equals("Node Name")) {
            failed.add(new ClassAd.Builder().put("DAGNodeName", Expression.of(value)));
        } else if (!failed.isEmpty()) {
            ClassAd.Builder node = failed.get(failed.size() - 1);
            Matcher id = ID.matcher(value);
            if (label.equals("Error")) {
                node.put(Hearsay.NODE_ERROR, Expression.of(value));
            } else if (id.lookingAt()) {
                node.put("ClusterId", Expression.of(Long.parseLong(id.group(1))));
                node.put("ProcId", Expression.of(Long.parseLong(id.group(2))));
            }
        }
    }
}
