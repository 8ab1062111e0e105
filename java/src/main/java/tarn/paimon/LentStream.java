package tarn.paimon;

import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.utils.IOUtils;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A stream that the library may call back, until it is closed. Callbacks are costly to make, so
 * there is one of each kind, and their context is the number of a stream.
 */
final class LentStream implements Closeable {
    // The library may move tens of megabytes in one call, which the heap should not have to hold.
    private static final int CHUNK = 256 << 10;

    private static final Map<Long, LentStream> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong NUMBERS = new AtomicLong();

    private static final Library.Read READ = (number, position, data, length) ->
            serve(number, stream -> read((SeekableInputStream) stream, position, data, length));
    private static final Library.Write WRITE = (number, data, length) ->
            serve(number, stream -> write((OutputStream) stream, data, length));

    private final long number = NUMBERS.incrementAndGet();
    private final Closeable stream;
    private volatile Throwable failure;

    LentStream(Closeable stream) {
        this.stream = stream;
        OPEN.put(number, this);
    }

    /** The stream has to be a SeekableInputStream. */
    Library.InputFile asInput() {
        Library.InputFile file = new Library.InputFile();
        file.context = number;
        file.read = CallbackReference.getFunctionPointer(READ);
        return file;
    }

    /** The stream has to be an OutputStream. */
    Library.OutputFile asOutput() {
        Library.OutputFile file = new Library.OutputFile();
        file.context = number;
        file.write = CallbackReference.getFunctionPointer(WRITE);
        return file;
    }

    /** Throws the library's error if a call failed, with what the stream threw as its cause. */
    void check(boolean succeeded) throws IOException {
        if (!succeeded) {
            throw Library.failure(failure);
        }
    }

    @Override
    public void close() throws IOException {
        OPEN.remove(number);
        stream.close();
    }

    private interface Transfer {
        void run(Closeable stream) throws IOException;
    }

    private static int serve(long number, Transfer transfer) {
        LentStream lent = OPEN.get(number);
        if (lent == null) {
            return -1;
        }
        try {
            synchronized (lent) {
                transfer.run(lent.stream);
            }
            return 0;
        } catch (Throwable e) { // JNA would log it, and report success
            lent.failure = e;
            return -1;
        }
    }

    private static void read(SeekableInputStream in, long position, Pointer data, long length) throws IOException {
        byte[] chunk = new byte[(int) Math.min(length, CHUNK)];
        in.seek(position);
        for (long done = 0; done < length; done += CHUNK) {
            int size = (int) Math.min(length - done, CHUNK);
            IOUtils.readFully(in, chunk, 0, size);
            data.write(done, chunk, 0, size);
        }
    }

    private static void write(OutputStream out, Pointer data, long length) throws IOException {
        byte[] chunk = new byte[(int) Math.min(length, CHUNK)];
        for (long done = 0; done < length; done += CHUNK) {
            int size = (int) Math.min(length - done, CHUNK);
            data.read(done, chunk, 0, size);
            out.write(chunk, 0, size);
        }
    }
}
