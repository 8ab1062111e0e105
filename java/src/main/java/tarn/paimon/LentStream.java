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
    private static final Map<Long, LentStream> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong NUMBERS = new AtomicLong();

    private static final Library.Read READ = (number, position, data, length) ->
            serve(number, stream -> read((SeekableInputStream) stream, position, data, length));
    private static final Library.Write WRITE = (number, data, length) ->
            serve(number, stream -> ((OutputStream) stream).write(data.getByteArray(0, Math.toIntExact(length))));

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
        byte[] bytes = new byte[Math.toIntExact(length)];
        in.seek(position);
        IOUtils.readFully(in, bytes);
        data.write(0, bytes, 0, bytes.length);
    }
}
