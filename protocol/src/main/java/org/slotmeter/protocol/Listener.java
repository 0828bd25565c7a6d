package org.slotmeter.protocol;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A bound TCP port with the thread that serves its connections. */
public final class Listener implements AutoCloseable {
    private static final int ACCEPT_BACKLOG = 4096;
    private static final int READ_BYTES = 16 * 1024;

    private final EventLoopGroup loop;
    private final Channel channel;
    private final Endpoint address;

    private Listener(EventLoopGroup loop, Channel channel, Endpoint address) {
        this.loop = loop;
        this.channel = channel;
        this.address = address;
    }

    /**
     * Binds a port. One thread runs {@code setUp} and every handler that it adds, so they can share state freely.
     *
     * @throws SlotmeterException if the port is taken or the address is not this machine's
     */
    public static Listener open(String threadName, Endpoint endpoint, Consumer<SocketChannel> setUp) {
        InetSocketAddress local = new InetSocketAddress(endpoint.host(), endpoint.port());
        if (local.isUnresolved()) {
            throw SlotmeterException.badInput("cannot listen on " + endpoint + ": unknown host");
        }
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory(threadName, true), NioIoHandler.newFactory());
        // With nothing scheduled, Netty wakes every second.
        Future<?> unused = loop.scheduleAtFixedRate(() -> {}, 1, 1, TimeUnit.HOURS);
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.SO_BACKLOG, ACCEPT_BACKLOG)
                .childOption(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(READ_BYTES))
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel connection) {
                        setUp.accept(connection);
                    }
                })
                .bind(local)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            stop(loop);
            throw SlotmeterException.failed("cannot listen on " + endpoint, bound.cause());
        }
        int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        return new Listener(loop, bound.channel(), new Endpoint(endpoint.host(), port));
    }

    /** With the port that the kernel chose, if 0 was asked for. */
    public Endpoint address() {
        return address;
    }

    @Override
    public void close() {
        if (channel.isOpen()) {
            channel.close().awaitUninterruptibly();
        }
        stop(loop);
    }

    private static void stop(EventLoopGroup loop) {
        loop.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    }
}
