package org.slotmeter.agent;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a host and a monitor of it. */
abstract class OnFakeHost {
    static final String SLOT = "/system.slice/condor.service/htcondor/condor_var_lib_condor_execute_slot1_1@node7";

    FakeHost host;
    Rig rig;

    @BeforeEach
    void setUp(@TempDir Path root) {
        host = new FakeHost(root);
        rig = new Rig(host);
    }

    @AfterEach
    void tearDown() {
        rig.close();
    }

    /** Starter 200 with process 201, in the slot's cgroup. */
    void jobInCgroup(long anonymous, long cache, long peak) {
        host.starter(200);
        host.process(201, 200, "fit").memory(anonymous, anonymous).cgroup(SLOT).write();
        host.cgroup(SLOT, anonymous, cache, peak, 201);
    }
}
