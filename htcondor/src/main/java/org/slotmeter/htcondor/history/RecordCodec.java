package org.slotmeter.htcondor.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import org.slotmeter.htcondor.classad.ClassAd;
import org.slotmeter.htcondor.classad.SyntaxException;
import org.slotmeter.htcondor.files.Event;
import org.slotmeter.htcondor.files.Field;
import org.slotmeter.htcondor.files.Numbers;

/** Events and ads as bytes. Numbers take seven bits a byte, so a typical event needs about twenty. */
@SuppressWarnings("EnumOrdinal") // The bytes are read back by the process that wrote them.
final class RecordCodec {
    private static final List<Event.Kind> KINDS = List.of(Event.Kind.values());
    private static final int AD = KINDS.size();

    private final ByteBuffer scratch = ByteBuffer.allocate(RecordStore.MAX_RECORD_BYTES - Integer.BYTES);

    /** Receives a record, with the number of the file that it came from. */
    interface Receiver {
        void event(Event event, int file);

        void ad(ClassAd ad, int file);
    }

    /** Valid until the next call. */
    ByteBuffer pack(Event event, int file) {
        begin(event.kind().ordinal(), file, event.text());
        put(event.seconds());
        for (Field field : Field.ALL) {
            if (event.numbers().has(field)) {
                put(field.ordinal() + 1);
                put(event.numbers().orZero(field));
            }
        }
        put(0);
        return scratch.flip();
    }

    ByteBuffer pack(ClassAd ad, int file) {
        begin(AD, file, ad.unparse());
        return scratch.flip();
    }

    static void unpack(ByteBuffer in, int cluster, int process, Receiver receiver) {
        int type = (int) take(in);
        int file = (int) take(in);
        byte[] bytes = new byte[(int) take(in)];
        in.get(bytes);
        String text = bytes.length == 0 ? "" : new String(bytes, UTF_8);
        if (type == AD) {
            receiver.ad(parsed(text), file);
            return;
        }
        long seconds = take(in);
        Numbers numbers = new Numbers();
        for (int field; (field = (int) take(in)) != 0; ) {
            numbers.set(Field.ALL.get(field - 1), take(in));
        }
        receiver.event(new Event(KINDS.get(type), cluster, process, seconds, numbers, text), file);
    }

    /** Reads what {@link #pack(ClassAd, int)} wrote. */
    static ClassAd unpackAd(ByteBuffer in) {
        take(in);
        take(in);
        byte[] bytes = new byte[(int) take(in)];
        in.get(bytes);
        return parsed(new String(bytes, UTF_8));
    }

    private static ClassAd parsed(String text) {
        try {
            return ClassAd.parse(text);
        } catch (SyntaxException e) {
            // Its attributes were each within the parser's limits, but are not together.
            throw new TooMuchInput("an ad is too complex: " + e.getMessage());
        }
    }

    private void begin(int type, int file, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length > scratch.capacity() / 2) {
            throw new TooMuchInput("an ad is over 2 MiB");
        }
        scratch.clear();
        put(type);
        put(file);
        put(bytes.length);
        scratch.put(bytes);
    }

    private void put(long number) {
        long rest = number;
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            scratch.put((byte) (rest | 0x80));
        }
        scratch.put((byte) rest);
    }

    private static long take(ByteBuffer in) {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }
}
