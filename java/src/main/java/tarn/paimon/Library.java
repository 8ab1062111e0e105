package tarn.paimon;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;

import java.io.IOException;
import java.util.Arrays;

/** The functions of paimon_ftindex.h, once {@link LibraryLoader} has bound them. A size_t is a long. */
final class Library {
    private Library() {}

    public interface Read extends Callback {
        int invoke(long context, long position, Pointer data, long length);
    }

    public interface Write extends Callback {
        int invoke(long context, Pointer data, long length);
    }

    @Structure.FieldOrder({"context", "read"})
    public static final class InputFile extends Structure implements Structure.ByValue {
        public long context;
        public Pointer read;
    }

    @Structure.FieldOrder({"context", "write", "flush"})
    public static final class OutputFile extends Structure implements Structure.ByValue {
        public long context;
        public Pointer write;
        public Pointer flush;
    }

    static native Pointer paimon_ftindex_last_error();

    static native Pointer paimon_ftindex_writer_open(Pointer keys, Pointer values, long length);

    static native int paimon_ftindex_writer_add_document(Pointer writer, long rowId, byte[] text);

    static native int paimon_ftindex_writer_write_index(Pointer writer, OutputFile output);

    static native void paimon_ftindex_writer_free(Pointer writer);

    static native Pointer paimon_ftindex_reader_open(InputFile input);

    static native int paimon_ftindex_reader_search(
            Pointer reader, byte[] query, long limit,
            long[] rowIds, float[] scores, long capacity, long[] found);

    static native int paimon_ftindex_reader_search_with_roaring_filter(
            Pointer reader, byte[] query, long limit, byte[] filter, long filterLength,
            long[] rowIds, float[] scores, long capacity, long[] found);

    static native void paimon_ftindex_reader_free(Pointer reader);

    /** Describes the call that has just failed on this thread. The cause may be null. */
    static IOException failure(Throwable cause) {
        return new IOException(paimon_ftindex_last_error().getString(0, "UTF-8"), cause);
    }

    /** Makes a C string. A NUL would cut the text short, so it becomes a space. */
    static byte[] terminated(byte[] utf8) {
        byte[] text = Arrays.copyOf(utf8, utf8.length + 1);
        for (int i = 0; i < utf8.length; i++) {
            if (text[i] == 0) {
                text[i] = ' ';
            }
        }
        return text;
    }
}
