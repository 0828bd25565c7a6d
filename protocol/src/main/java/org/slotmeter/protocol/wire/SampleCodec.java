package org.slotmeter.protocol.wire;

import org.slotmeter.protocol.model.Activity;
import org.slotmeter.protocol.model.Disk;
import org.slotmeter.protocol.model.Memory;
import org.slotmeter.protocol.model.MemorySource;
import org.slotmeter.protocol.model.Origin;
import org.slotmeter.protocol.model.Sample;
import org.slotmeter.protocol.model.StartdFigures;

/** Turns a sample into its message and back. */
public final class SampleCodec {
    private SampleCodec() {}

    public static Wire.Sample encode(Sample sample) {
        Wire.Sample.Builder out = Wire.Sample.newBuilder()
                .setMeasuredAt(sample.measuredAt().toEpochMilli())
                .setRunMillis(Math.max(0, sample.runMillis()))
                .setProcesses(sample.processes());

        Memory memory = sample.memory();
        Fields.set(memory.usedBytes(), out::setUsed);
        Fields.set(memory.peakBytes(), out::setPeak);
        Fields.set(memory.peakUpperBytes(), out::setPeakUpper);
        Fields.set(memory.anonymousBytes(), out::setAnonymous);
        Fields.set(memory.sharedBytes(), out::setShared);
        Fields.set(memory.swapBytes(), out::setSwap);
        Fields.set(memory.kernelBytes(), out::setKernel);
        Fields.set(memory.rssBytes(), out::setRss);
        Fields.set(memory.pssBytes(), out::setPss);
        Fields.set(memory.pssAgeMillis(), out::setPssAgeMillis);
        Fields.set(memory.virtualBytes(), out::setVirtual);
        Fields.set(memory.mappedFileBytes(), out::setMappedFile);
        Fields.set(memory.mappedFilePeakBytes(), out::setMappedFilePeak);
        Fields.set(memory.cacheBytes(), out::setCache);
        Fields.set(memory.cgroupBytes(), out::setCgroup);
        Fields.set(memory.requestBytes(), out::setRequest);
        Fields.set(memory.limitBytes(), out::setLimit);
        out.setUnlimited(memory.unlimited()).setSource(encode(memory.source()));

        Disk disk = sample.disk();
        Fields.set(disk.usedBytes(), out::setDiskUsed);
        Fields.set(disk.peakBytes(), out::setDiskPeak);
        Fields.set(disk.apparentBytes(), out::setDiskApparent);
        Fields.set(disk.files(), out::setDiskFiles);
        Fields.set(disk.deletedBytes(), out::setDiskDeleted);
        Fields.set(disk.layerBytes(), out::setDiskLayer);
        Fields.set(disk.requestBytes(), out::setDiskRequest);
        Fields.set(disk.ageMillis(), out::setDiskAgeMillis);
        Fields.set(disk.commonBytes(), out::setDiskCommon);

        Activity activity = sample.activity();
        Fields.set(activity.cpuMillis(), out::setCpuMillis);
        Fields.set(activity.majorFaults(), out::setMajorFaults);
        Fields.set(activity.refaults(), out::setRefaults);
        Fields.set(activity.stallSomeMicros(), out::setStallSomeMicros);
        Fields.set(activity.stallFullMicros(), out::setStallFullMicros);
        Fields.set(activity.oomKills(), out::setOomKills);

        StartdFigures htcondor = sample.htcondor();
        out.setHtcondorObserved(htcondor.origin() == Origin.OBSERVED);
        Fields.set(htcondor.memoryUsageBytes(), out::setHtcondorMemoryUsage);
        Fields.set(htcondor.imageSizeBytes(), out::setHtcondorImageSize);
        Fields.set(htcondor.diskUsageBytes(), out::setHtcondorDiskUsage);
        return out.build();
    }

    public static Wire.MemorySource encode(MemorySource source) {
        return switch (source) {
            case NONE -> Wire.MemorySource.NONE;
            case PROC -> Wire.MemorySource.PROC;
            case CGROUP_V1 -> Wire.MemorySource.CGROUP_V1;
            case CGROUP_V2 -> Wire.MemorySource.CGROUP_V2;
            case DOCKER_API -> Wire.MemorySource.DOCKER_API;
        };
    }

    public static Sample decode(Wire.Sample in) {
        return new Sample(
                Fields.time(in.getMeasuredAt()),
                Math.max(0, in.getRunMillis()),
                Math.max(0, in.getProcesses()),
                new Memory(
                        Fields.size(in.hasUsed(), in.getUsed()),
                        Fields.size(in.hasPeak(), in.getPeak()),
                        Fields.size(in.hasPeakUpper(), in.getPeakUpper()),
                        Fields.size(in.hasAnonymous(), in.getAnonymous()),
                        Fields.size(in.hasShared(), in.getShared()),
                        Fields.size(in.hasSwap(), in.getSwap()),
                        Fields.size(in.hasKernel(), in.getKernel()),
                        Fields.size(in.hasRss(), in.getRss()),
                        Fields.size(in.hasPss(), in.getPss()),
                        Fields.size(in.hasPssAgeMillis(), in.getPssAgeMillis()),
                        Fields.size(in.hasVirtual(), in.getVirtual()),
                        Fields.size(in.hasMappedFile(), in.getMappedFile()),
                        Fields.size(in.hasCache(), in.getCache()),
                        Fields.size(in.hasCgroup(), in.getCgroup()),
                        Fields.size(in.hasRequest(), in.getRequest()),
                        Fields.size(in.hasLimit(), in.getLimit()),
                        in.getUnlimited(),
                        decode(in.getSource()),
                        Fields.size(in.hasMappedFilePeak(), in.getMappedFilePeak())),
                new Disk(
                        Fields.size(in.hasDiskUsed(), in.getDiskUsed()),
                        Fields.size(in.hasDiskPeak(), in.getDiskPeak()),
                        Fields.size(in.hasDiskApparent(), in.getDiskApparent()),
                        Fields.size(in.hasDiskFiles(), in.getDiskFiles()),
                        Fields.size(in.hasDiskDeleted(), in.getDiskDeleted()),
                        Fields.size(in.hasDiskLayer(), in.getDiskLayer()),
                        Fields.size(in.hasDiskRequest(), in.getDiskRequest()),
                        Fields.size(in.hasDiskAgeMillis(), in.getDiskAgeMillis()),
                        Fields.size(in.hasDiskCommon(), in.getDiskCommon())),
                new Activity(
                        Fields.size(in.hasCpuMillis(), in.getCpuMillis()),
                        Fields.size(in.hasMajorFaults(), in.getMajorFaults()),
                        Fields.size(in.hasRefaults(), in.getRefaults()),
                        Fields.size(in.hasStallSomeMicros(), in.getStallSomeMicros()),
                        Fields.size(in.hasStallFullMicros(), in.getStallFullMicros()),
                        Fields.size(in.hasOomKills(), in.getOomKills())),
                new StartdFigures(
                        in.getHtcondorObserved() ? Origin.OBSERVED : Origin.MODELLED,
                        Fields.size(in.hasHtcondorMemoryUsage(), in.getHtcondorMemoryUsage()),
                        Fields.size(in.hasHtcondorImageSize(), in.getHtcondorImageSize()),
                        Fields.size(in.hasHtcondorDiskUsage(), in.getHtcondorDiskUsage())));
    }

    public static MemorySource decode(Wire.MemorySource source) {
        return switch (source) {
            case NONE, UNRECOGNIZED -> MemorySource.NONE;
            case PROC -> MemorySource.PROC;
            case CGROUP_V1 -> MemorySource.CGROUP_V1;
            case CGROUP_V2 -> MemorySource.CGROUP_V2;
            case DOCKER_API -> MemorySource.DOCKER_API;
        };
    }
}
