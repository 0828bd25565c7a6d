package org.slotmeter.bench.collector;

import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.slotmeter.protocol.model.Cause;
import org.slotmeter.protocol.model.Ending;
import org.slotmeter.protocol.model.Sizes;
import org.slotmeter.protocol.wire.Wire;

/** A job of the benchmark's pool: memory that wanders, counters that grow, and for half of them a correction. */
final class SimulatedJob {
    static final int OWNERS = 300;
    static final int CLUSTERS = 20_000;
    static final int BATCH_NAMES = 2_000;
    static final long REPORT_MILLIS = 10_000;
    private static final long PAGE = 4096;

    private final SplittableRandom random;
    private final Wire.Job.Builder job;
    private final Wire.Sample.Builder sample;
    private final Cause cause;

    /** A job of any cluster. */
    SimulatedJob(SplittableRandom random, long startedAt, long runMillis) {
        this(random, random.nextInt(CLUSTERS), startedAt, runMillis);
    }

    SimulatedJob(SplittableRandom random, int cluster, long startedAt, long runMillis) {
        this.random = random;
        String id = cluster + "." + random.nextInt(5000);
        // Few owners run most jobs.
        int owner = (int) (OWNERS * Math.pow(new SplittableRandom(cluster).nextDouble(), 3));
        long request = Sizes.GIB << random.nextInt(4);
        cause = random.nextBoolean()
                ? null
                : random.nextInt(10_000) == 0
                        ? Cause.WRONG_UNIT
                        : random.nextBoolean() ? Cause.PAGE_CACHE : Cause.SHARED_PAGES;
        sample = Wire.Sample.newBuilder()
                .setRunMillis(runMillis)
                .setProcesses(3)
                .setUsed(PAGE * random.nextLong(request / PAGE))
                .setShared(0)
                .setSwap(0)
                .setRequest(request)
                .setLimit(request)
                .setSource(Wire.MemorySource.CGROUP_V2)
                .setDiskDeleted(0)
                .setDiskLayer(0)
                .setDiskRequest(10 * Sizes.GIB)
                .setRefaults(0)
                .setStallSomeMicros(0)
                .setStallFullMicros(0)
                .setOomKills(0)
                .setHtcondorObserved(true);
        Wire.Breakdown.Builder breakdown = Wire.Breakdown.newBuilder();
        for (String name : List.of("python3", "fit.sh", "xrdcp")) {
            breakdown.addLargestProcesses(Wire.Breakdown.Process.newBuilder()
                    .setPid(random.nextInt(1 << 22))
                    .setName(name)
                    .setUsedBytes(sample.getUsed())
                    .setRssBytes(sample.getUsed()));
        }
        job = Wire.Job.newBuilder()
                .setKey(HexFormat.of().toHexDigits(random.nextLong())
                        + HexFormat.of().toHexDigits(random.nextInt()))
                .setIdentity(Wire.Identity.newBuilder()
                        .setId(id)
                        .setGlobalId("submit2.pool.example#" + id + "#" + startedAt / 1000)
                        .setSchedd("submit2.pool.example")
                        .setVerified(true)
                        .setSlot("slot1_" + random.nextInt(64))
                        .setOwner("user" + owner)
                        .setGroup("group" + owner % 20)
                        .setName("fit.sh")
                        .setBatchName("batch" + cluster % BATCH_NAMES)
                        .setPid(random.nextInt(1 << 22))
                        .setStartedAt(startedAt))
                .setBreakdown(breakdown);
        correct();
    }

    Wire.Job nextReport(long now) {
        long used = Math.max(PAGE, sample.getUsed() + PAGE * random.nextInt(-500, 520));
        long cache = Math.max(0, sample.getCache() + PAGE * random.nextInt(-2000, 2100));
        long disk = sample.getDiskUsed() + PAGE * random.nextInt(300);
        sample.setMeasuredAt(now)
                .setRunMillis(sample.getRunMillis() + REPORT_MILLIS)
                .setUsed(used)
                .setPeak(Math.max(used, sample.getPeak()))
                .setPeakUpper(Math.max(used + cache, sample.getPeakUpper()))
                .setAnonymous(used - PAGE)
                .setKernel(PAGE * random.nextInt(500, 520))
                .setRss(used + 20 * Sizes.MIB)
                .setPss(used + 9 * Sizes.MIB)
                .setPssAgeMillis(random.nextInt(30_000))
                .setVirtual(3 * sample.getPeak())
                .setMappedFile(20 * Sizes.MIB)
                .setCache(cache)
                .setCgroup(used + cache)
                .setDiskUsed(disk)
                .setDiskPeak(disk)
                .setDiskApparent(disk - 1234)
                .setDiskFiles(40)
                .setDiskAgeMillis(random.nextInt(30_000))
                .setCpuMillis(sample.getCpuMillis() + random.nextInt(9000, 10_000))
                .setMajorFaults(sample.getMajorFaults() + random.nextInt(2))
                .setHtcondorMemoryUsage(sample.getPeakUpper() / Sizes.MIB * Sizes.MIB)
                .setHtcondorImageSize(sample.getPeakUpper())
                .setHtcondorDiskUsage(disk);
        addWork();
        if (cause != null && random.nextInt(10) == 0) {
            correct();
        }
        return job.setNumber(job.getNumber() + 1).setSample(sample.clone()).build();
    }

    private void addWork() {
        long computed = random.nextLong(8000, REPORT_MILLIS);
        long system = random.nextLong(300);
        long user = sample.getUserMillis() + computed - system;
        sample.setThreads(9)
                .setRequestCores(1)
                .setMappedFilePeak(20 * Sizes.MIB)
                .setUserMillis(user)
                .setSystemMillis(sample.getSystemMillis() + system)
                .setMillicoresUsed(random.nextInt(890, 910))
                .setMillicoresNow(computed / 10)
                .setMillicoresPeak(1000)
                .setHtcondorMillicores(random.nextInt(800, 1000))
                .setIoRead(sample.getIoRead() + PAGE * random.nextInt(2000))
                .setIoWritten(sample.getDiskUsed())
                .setCallRead(sample.getCallRead() + random.nextInt(9_000_000))
                .setCallWritten(sample.getCallWritten() + random.nextInt(1_000_000))
                .setComputingMillis(sample.getComputingMillis() + computed)
                .setCoreWaitMillis(sample.getCoreWaitMillis() + random.nextInt(100))
                .setDiskWaitMillis(sample.getDiskWaitMillis() + REPORT_MILLIS - computed)
                .setMemoryWaitMillis(0)
                .setRemoteWaitMillis(0)
                .setAsleepMillis(0);
        job.setPace(Wire.Pace.newBuilder().setVerdict("computing").setExplanation("It computed on 0.9 of its 1 core."));
    }

    Wire.Job finalReport(long now) {
        return nextReport(now).toBuilder()
                .setEnding(Wire.Ending.newBuilder()
                        .setKind(Ending.Kind.EXIT.label())
                        .setAt(now)
                        .setWitnessed(true)
                        .setExitCode(0))
                .build();
    }

    private void correct() {
        Wire.Corrections.Builder corrections = Wire.Corrections.newBuilder();
        if (cause != null) {
            corrections.addItems(Wire.Correction.newBuilder()
                    .setAttribute("MemoryUsage")
                    .setObserved(true)
                    .setReportedBytes(sample.getPeakUpper())
                    .setCorrectedBytes(sample.getPeak())
                    .setCause(cause.label())
                    .setExplainedBytes(sample.getCache())
                    .setExplanation("HTCondor counts " + sample.getCache() / Sizes.MIB
                            + " MiB of cached files, which the kernel takes back when the job needs the memory."));
        }
        job.setCorrections(corrections);
    }
}
