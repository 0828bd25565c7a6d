package org.slotmeter.advice.explain;

import static org.slotmeter.htcondor.Samples.archive;
import static org.slotmeter.htcondor.Samples.jobs;

import java.util.List;
import org.slotmeter.htcondor.history.JobArchive;

final class Explained {
    private Explained() {}

    static List<Explanation> explain(String... files) {
        JobArchive archive = archive(files);
        return jobs(archive).stream()
                .map(new Explainer(archive.slots())::explain)
                .toList();
    }
}
