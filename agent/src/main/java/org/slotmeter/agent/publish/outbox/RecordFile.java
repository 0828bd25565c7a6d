package org.slotmeter.agent.publish.outbox;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32C;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.slotmeter.protocol.SlotmeterException;

/**
 * The format of spool and checkpoint files: a header, then records that each carry a checksum.
 *
 * <pre>
 * header: "SLMT", version (2 bytes), the version's complement (2 bytes)
 * record: body length (4 bytes), CRC-32C of tag and body (4 bytes), tag (8 bytes), body: a deflated message
 * </pre>
 */
final class RecordFile implements AutoCloseable {
    static final int HEADER_BYTES = 8;
    private static final int MAGIC = 0x534c4d54;
    private static final short VERSION = 1;
    private static final int RECORD_HEADER_BYTES = 16;
    private static final int MAX_BODY_BYTES = 32 << 20;

    /**
     * A record whose checksum held.
     *
     * @param tag a number that can be read without inflating the body
     * @param end where the next record starts
     */
    record Entry(long tag, ByteString body, long end) {
        /** Empty if the body is no such message, as when damage happens to keep the checksum. */
        <M> Optional<M> message(Parser<M> parser) {
            try (InputStream in = new InflaterInputStream(body.newInput())) {
                return Optional.of(parser.parseFrom(in.readNBytes(MAX_BODY_BYTES)));
            } catch (IOException damaged) {
                return Optional.empty();
            }
        }
    }

    private final Path path;
    private final FileChannel channel;

    private RecordFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    static RecordFile open(Path path) throws IOException {
        return new RecordFile(path, FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE));
    }

    static RecordFile create(Path path) throws IOException {
        Set<StandardOpenOption> options =
                Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.CREATE);
        return new RecordFile(
                path,
                FileChannel.open(
                        path,
                        options,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
    }

    static byte[] header() {
        return ByteBuffer.allocate(HEADER_BYTES)
                .putInt(MAGIC)
                .putShort(VERSION)
                .putShort((short) ~VERSION)
                .array();
    }

    static byte[] record(long tag, MessageLite message) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (OutputStream out = new DeflaterOutputStream(body, deflater)) {
            out.write(message.toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        byte[] deflated = body.toByteArray();
        return ByteBuffer.allocate(RECORD_HEADER_BYTES + deflated.length)
                .putInt(deflated.length)
                .putInt(checksum(tag, ByteBuffer.wrap(deflated)))
                .putLong(tag)
                .put(deflated)
                .array();
    }

    /** Makes new and renamed files survive a power cut. */
    static void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    /**
     * Whether the file starts with a sound header.
     *
     * @throws SlotmeterException if a newer release wrote it
     */
    boolean hasHeader() throws IOException {
        ByteBuffer header = bytesAt(0, HEADER_BYTES);
        if (header.limit() < HEADER_BYTES || header.getInt(0) != MAGIC || header.getShort(4) != ~header.getShort(6)) {
            return false;
        }
        if (header.getShort(4) != VERSION) {
            throw SlotmeterException.failed(
                    path + " has format " + header.getShort(4) + ", from a newer slotmeter; this one reads format "
                            + VERSION + ". Upgrade, or choose another --state-dir");
        }
        return true;
    }

    /** Empty at the file's end, and where a record is torn or corrupt. */
    Optional<Entry> read(long offset) throws IOException {
        ByteBuffer header = bytesAt(offset, RECORD_HEADER_BYTES);
        int length = header.limit() < RECORD_HEADER_BYTES ? 0 : header.getInt(0);
        long end = offset + RECORD_HEADER_BYTES + length;
        if (length <= 0 || length > MAX_BODY_BYTES || end > size()) {
            return Optional.empty();
        }
        ByteString body = ByteString.copyFrom(bytesAt(offset + RECORD_HEADER_BYTES, length));
        long tag = header.getLong(8);
        return checksum(tag, body.asReadOnlyByteBuffer()) == header.getInt(4)
                ? Optional.of(new Entry(tag, body, end))
                : Optional.empty();
    }

    /** Returns once the bytes are on the disk. */
    void write(long offset, byte[] bytes) throws IOException {
        for (ByteBuffer buffer = ByteBuffer.wrap(bytes); buffer.hasRemaining(); ) {
            channel.write(buffer, offset + buffer.position());
        }
        channel.force(false);
    }

    long size() throws IOException {
        return channel.size();
    }

    void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    private ByteBuffer bytesAt(long offset, int count) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(count);
        for (int read = 0; read >= 0 && buffer.hasRemaining(); ) {
            read = channel.read(buffer, offset + buffer.position());
        }
        return buffer.flip();
    }

    private static int checksum(long tag, ByteBuffer body) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(tag).array());
        crc.update(body);
        return (int) crc.getValue();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
