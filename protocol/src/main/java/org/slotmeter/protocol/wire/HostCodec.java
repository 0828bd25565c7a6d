package org.slotmeter.protocol.wire;

import org.slotmeter.protocol.model.Host;
import org.slotmeter.protocol.model.Text;

/** Turns a worker's description into its message and back. */
public final class HostCodec {
    private HostCodec() {}

    public static Wire.Host encode(Host host) {
        return Wire.Host.newBuilder()
                .setName(Text.printable(host.name()))
                .setBootId(Text.printable(host.bootId()))
                .setOs(Text.printable(host.os()))
                .setCpus(host.cpus())
                .setMemoryBytes(host.memoryBytes())
                .setSwapBytes(host.swapBytes())
                .setPageBytes(host.pageBytes())
                .build();
    }

    public static Host decode(Wire.Host in) {
        return new Host(
                Text.printable(in.getName()),
                Text.printable(in.getBootId()),
                Text.printable(in.getOs()),
                Math.max(0, in.getCpus()),
                Math.max(0, in.getMemoryBytes()),
                Math.max(0, in.getSwapBytes()),
                Math.max(0, in.getPageBytes()));
    }
}
