package tarn.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.globalindex.GlobalIndexSingleColumnWriter;
import org.apache.paimon.globalindex.ResultEntry;
import org.apache.paimon.globalindex.io.GlobalIndexFileWriter;
import org.apache.paimon.utils.JsonSerdeUtil;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Writes the archive of one shard. */
final class ShardWriter implements GlobalIndexSingleColumnWriter, Closeable {
    // Paimon's writer interface has no close, so a failed task may just drop its writer.
    private static final Cleaner CLEANER = Cleaner.create();

    private final GlobalIndexFileWriter files;
    private final Map<String, String> options;
    private final Pointer handle;
    private final Cleaner.Cleanable release;
    private long rows;
    private volatile boolean closed;

    ShardWriter(GlobalIndexFileWriter files, Map<String, String> options) throws IOException {
        LibraryLoader.load();
        Pointer opened =
                Library.paimon_ftindex_writer_open(strings(options.keySet()), strings(options.values()), options.size());
        if (opened == null) {
            throw Library.failure(null);
        }
        this.files = files;
        this.options = options;
        this.handle = opened;
        this.release = CLEANER.register(this, () -> Library.paimon_ftindex_writer_free(opened));
    }

    private static StringArray strings(Collection<String> values) {
        return new StringArray(values.toArray(new String[0]), "UTF-8");
    }

    @Override
    public void write(Object value, long rowId) {
        if (value != null) {
            byte[] text = value instanceof BinaryString ? ((BinaryString) value).toBytes() : ((String) value).getBytes(UTF_8);
            if (Library.paimon_ftindex_writer_add_document(handle, rowId, Library.terminated(text)) != 0) {
                throw new UncheckedIOException(Library.failure(null));
            }
        }
        rows++;
        Reference.reachabilityFence(this);
    }

    @Override
    public List<ResultEntry> finish() {
        if (closed) { // the library would say so too, but only once a file had been made
            throw new IllegalStateException("the writer is closed");
        }
        try {
            return rows == 0 ? List.of() : List.of(writeArchive());
        } catch (IOException e) {
            throw new UncheckedIOException("writing a full-text index: " + e.getMessage(), e);
        } finally {
            close();
        }
    }

    private ResultEntry writeArchive() throws IOException {
        String name = files.newFileName(TarnIndexerFactory.TYPE);
        try (LentStream out = new LentStream(files.newOutputStream(name))) {
            out.check(Library.paimon_ftindex_writer_write_index(handle, out.asOutput()) == 0);
        }
        return new ResultEntry(name, rows, JsonSerdeUtil.toFlatJson(options).getBytes(UTF_8));
    }

    @Override
    public void close() {
        closed = true;
        release.clean();
    }
}
