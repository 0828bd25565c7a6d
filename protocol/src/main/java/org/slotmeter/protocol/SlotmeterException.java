package org.slotmeter.protocol;

import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import org.slotmeter.protocol.model.Text;

/** A failure that the user can put right, shown as one line with no stack trace. */
public final class SlotmeterException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int exitStatus;

    private SlotmeterException(int exitStatus, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.exitStatus = exitStatus;
    }

    /** The command was right but could not be carried out: exit status 1. */
    public static SlotmeterException failed(String message) {
        return new SlotmeterException(1, message, null);
    }

    /** As {@link #failed(String)}, with the cause's reason after a colon. */
    public static SlotmeterException failed(String message, Throwable cause) {
        return new SlotmeterException(1, message + ": " + reason(cause), cause);
    }

    /** Wrong usage or unreadable input: exit status 2. */
    public static SlotmeterException badInput(String message) {
        return new SlotmeterException(2, message, null);
    }

    /** As {@link #badInput(String)}, with the cause's reason after a colon. */
    public static SlotmeterException badInput(String message, Throwable cause) {
        return new SlotmeterException(2, message + ": " + reason(cause), cause);
    }

    public int exitStatus() {
        return exitStatus;
    }

    /** What went wrong, on one line. Java's file exceptions give only the path, which the caller names already. */
    public static String reason(Throwable failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (failure instanceof FileAlreadyExistsException) {
            return "a file of that name is in the way";
        }
        if (failure instanceof UnknownHostException) {
            return "unknown host";
        }
        if (failure instanceof FileSystemException file && file.getReason() != null) {
            return file.getReason();
        }
        Throwable cause = failure.getCause();
        String message = failure.getMessage();
        if (cause != null && (message == null || message.endsWith(cause.toString()))) {
            return reason(cause);
        }
        return message == null
                ? failure.getClass().getSimpleName()
                : Text.printable(message.lines().findFirst().orElse(""));
    }
}
