package org.slotmeter.agent.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** An open directory under a job's control. Nothing reached through it follows a link. */
public final class Directory implements AutoCloseable {
    private static final byte[] ITSELF = {0};
    private static final int MAX_FILE_BYTES = 1024 * 1024;
    private static final int RECORD_LENGTH_OFFSET = 16;
    private static final int NAME_OFFSET = 19;

    private final int descriptor;

    private Directory(int descriptor) {
        this.descriptor = descriptor;
    }

    /** The path's last part must not be a link. The parts before it must not be the job's to change. */
    public static Directory open(Path path) throws IOException {
        return openAt(Syscalls.AT_FDCWD, Syscalls.name(path.toString()));
    }

    private static Directory openAt(int parent, byte[] name) throws IOException {
        return new Directory(Syscalls.open(parent, name, Syscalls.O_DIRECTORY | Syscalls.O_NOFOLLOW));
    }

    public Directory child(String name) throws IOException {
        return child(Syscalls.name(name));
    }

    Directory child(byte[] name) throws IOException {
        return openAt(descriptor, name);
    }

    public long owner() throws IOException {
        return stat().owner();
    }

    Inode stat() throws IOException {
        return stat(ITSELF);
    }

    Inode stat(byte[] name) throws IOException {
        return Syscalls.stat(descriptor, name);
    }

    public FileSystemStat fileSystem() throws IOException {
        return Syscalls.statFileSystem(descriptor);
    }

    /** Names are bytes, since they need not be text in any encoding. */
    void forEachName(byte[] buffer, Consumer<byte[]> action) throws IOException {
        ByteBuffer records = Syscalls.fields(buffer);
        for (int length; (length = Syscalls.readEntries(descriptor, buffer)) > 0; ) {
            for (int at = 0; at < length; at += records.getShort(at + RECORD_LENGTH_OFFSET)) {
                int start = at + NAME_OFFSET;
                int end = start;
                while (buffer[end] != 0) {
                    end++;
                }
                boolean dots = end - start <= 2 && buffer[start] == '.' && buffer[end - 1] == '.';
                if (!dots) {
                    action.accept(Arrays.copyOfRange(buffer, start, end + 1));
                }
            }
        }
    }

    /** Reads a regular file of at most 1 MiB. One with a second name is refused: it may be someone else's. */
    public String read(String name) throws IOException {
        int file = Syscalls.open(descriptor, Syscalls.name(name), Syscalls.O_NOFOLLOW | Syscalls.O_NONBLOCK);
        try {
            Inode inode = Syscalls.stat(file, ITSELF);
            if (!inode.isRegular() || inode.links() > 1 || inode.length() > MAX_FILE_BYTES) {
                throw new IOException(name + " is not a plain file of at most 1 MiB");
            }
            byte[] content = new byte[(int) inode.length()];
            return new String(content, 0, Syscalls.read(file, content), UTF_8);
        } finally {
            Syscalls.close(file);
        }
    }

    @Override
    public void close() {
        Syscalls.close(descriptor);
    }
}
