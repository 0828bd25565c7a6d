package org.slotmeter.agent;

import static org.slotmeter.protocol.model.Sizes.GIB;
import static org.slotmeter.protocol.model.Sizes.KIB;
import static org.slotmeter.protocol.model.Sizes.MIB;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A host made of files: a startd, and whatever starters, processes and cgroups a test adds. Sizes are MiB. */
final class FakeHost {
    static final int STARTD = 100;
    static final String DAEMONS = "/system.slice/condor.service/leaf";

    final Path root;

    FakeHost(Path root) {
        this.root = root;
        file("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable: 8388608 kB\nSwapTotal: 2097152 kB\n");
        version("23.9.6");
        process(STARTD, 1, "condor_startd").uid(0).write();
    }

    void version(String version) {
        file("var/log/condor/.startd_address", "<127.0.0.1:9618>\n$CondorVersion: " + version + " 2024-08-08 $\n");
    }

    FakeHost file(String path, String content) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            Path next = Files.writeString(root.resolve(path + ".next"), content);
            Files.move(next, root.resolve(path), StandardCopyOption.ATOMIC_MOVE);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void remove(String path) {
        try (Stream<Path> files = Files.walk(root.resolve(path))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void exit(int... pids) {
        Arrays.stream(pids).forEach(pid -> remove("proc/" + pid));
    }

    static String scratch(int starter) {
        return "var/lib/condor/execute/dir_" + starter;
    }

    /** A starter on slot1_1 whose job is number {@code pid}. */
    void starter(int pid) {
        process(pid, STARTD, "condor_starter")
                .uid(0)
                .arguments("condor_starter", "-f", "-a", "slot1_1", "submit")
                .write();
        file(scratch(pid) + "/.job.ad", jobAd(pid));
    }

    static String jobAd(int cluster) {
        return "ClusterId = %d\nProcId = 0\nOwner = \"ada\"\nGlobalJobId = \"submit#%d.0#1\"\nRequestMemory = 2048.0\nCmd = \"/bin/fit\"\n"
                .formatted(cluster, cluster);
    }

    void startdSays(int starter, long memoryMib) {
        file(
                scratch(starter) + "/.update.ad",
                "ResidentSetSize = " + memoryMib * KIB + "\nMemoryUsage = ((ResidentSetSize + 1023) / 1024)\n");
    }

    /** A v2 cgroup. Each line is a file's name and its content, or {@code stat} and the lines of memory.stat. */
    void cgroup(String path, long anonymous, long cache, long peak, int... pids) {
        String directory = "sys/fs/cgroup" + path + "/";
        file(directory + "memory.stat", "anon " + anonymous * MIB + "\nfile " + cache * MIB + "\nshmem 0\n");
        file(directory + "memory.current", (anonymous + cache) * MIB + "\n");
        file(directory + "memory.swap.current", "0\n");
        file(directory + "memory.peak", peak * MIB + "\n");
        file(directory + "memory.max", 2 * GIB + "\n");
        file(
                directory + "cgroup.procs",
                Arrays.stream(pids).mapToObj(pid -> pid + "\n").collect(Collectors.joining()));
    }

    FakeProcess process(int pid, int parent, String name) {
        return new FakeProcess(pid, parent, name);
    }

    final class FakeProcess {
        private final int pid;
        private final int parent;
        private final String name;
        private int uid = 1000;
        private char state = 'S';
        private boolean forked;
        private int session;
        private long start;
        private long reapedTicks;
        private long rss;
        private long pss;
        private String cgroup = DAEMONS;
        private List<String> arguments = List.of("program");

        private FakeProcess(int pid, int parent, String name) {
            this.pid = pid;
            this.parent = parent;
            this.name = name;
            this.start = pid;
            this.session = parent == 1 || name.equals("condor_starter") ? 1 : 2;
        }

        FakeProcess uid(int value) {
            uid = value;
            return this;
        }

        FakeProcess state(char value) {
            state = value;
            return this;
        }

        FakeProcess inStartersSession() {
            session = 1;
            return this;
        }

        FakeProcess forked() {
            forked = true;
            return this;
        }

        FakeProcess start(long ticks) {
            start = ticks;
            return this;
        }

        FakeProcess reaped(long ticks) {
            reapedTicks = ticks;
            return this;
        }

        FakeProcess memory(long rssMib, long pssMib) {
            rss = rssMib * KIB;
            pss = pssMib * KIB;
            return this;
        }

        FakeProcess cgroup(String path) {
            cgroup = path;
            return this;
        }

        FakeProcess arguments(String... words) {
            arguments = List.of(words);
            return this;
        }

        void write() {
            String directory = "proc/" + pid + "/";
            file(
                    directory + "status",
                    "Name:\t%s\nUid:\t%d\t%d\t0\t0\nVmSize:\t%d kB\nVmHWM:\t%d kB\nVmRSS:\t%d kB\nRssAnon:\t%d kB\n"
                            .formatted(name, uid, uid, rss, rss, rss, rss));
            file(directory + "smaps_rollup", "Rss: %d kB\nPss: %d kB\nPss_Anon: %d kB\n".formatted(rss, pss, pss));
            file(directory + "cgroup", "0::" + cgroup + "\n");
            file(directory + "cmdline", String.join("\0", arguments) + "\0");
            file(
                    directory + "stat",
                    "%d (%s) %c %d 1 %d 0 -1 %d 0 0 0 0 7 3 %d 0 20 0 1 0 %d %d %d 0\n"
                            .formatted(
                                    pid,
                                    name,
                                    state,
                                    parent,
                                    session,
                                    forked ? 0x40 : 0,
                                    reapedTicks,
                                    start,
                                    rss * KIB,
                                    rss / 4));
        }
    }
}
