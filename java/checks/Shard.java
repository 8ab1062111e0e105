import org.apache.paimon.data.BinaryString;
import org.apache.paimon.fs.ByteArraySeekableStream;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.globalindex.GlobalIndexIOMeta;
import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexSingleColumnWriter;
import org.apache.paimon.globalindex.GlobalIndexer;
import org.apache.paimon.globalindex.ResultEntry;
import org.apache.paimon.globalindex.ScoredGlobalIndexResult;
import org.apache.paimon.globalindex.io.GlobalIndexFileReader;
import org.apache.paimon.globalindex.io.GlobalIndexFileWriter;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.FullTextSearch;
import org.apache.paimon.shade.guava30.com.google.common.util.concurrent.MoreExecutors;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.RoaringNavigableMap64;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** One archive in memory, which is written and searched through the interfaces that Paimon calls. */
final class Shard implements GlobalIndexFileWriter, GlobalIndexFileReader {
    interface Hook {
        void run() throws IOException;
    }

    final AtomicInteger openStreams = new AtomicInteger();
    /** Runs before each read and write, and after each close. */
    volatile Hook hook = () -> {};
    byte[] archive;
    int rows;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    static GlobalIndexer indexer(DataType type, Map<String, String> options) {
        return GlobalIndexer.create("full-text", List.of(new DataField(0, "content", type)), Options.fromMap(options));
    }

    static FullTextSearch match(String word, int limit) {
        return new FullTextSearch("content", "{\"match\":{\"query\":\"" + word + "\"}}", limit);
    }

    List<ResultEntry> write(Map<String, String> options, String... texts) throws IOException {
        return write(options, Arrays.stream(texts).map(BinaryString::fromString).collect(Collectors.toList()));
    }

    List<ResultEntry> write(Map<String, String> options, List<BinaryString> texts) throws IOException {
        var writer = (GlobalIndexSingleColumnWriter) indexer(DataTypes.STRING(), options).createWriter(this);
        rows = 0;
        for (BinaryString text : texts) {
            writer.write(text, rows++);
        }
        return writer.finish();
    }

    GlobalIndexReader reader(ExecutorService executor) {
        List<GlobalIndexIOMeta> files = List.of(new GlobalIndexIOMeta(new Path("archive"), archive.length, null));
        return indexer(DataTypes.STRING(), Map.of()).createReader(this, files, rows, null, executor);
    }

    RoaringNavigableMap64 search(FullTextSearch search) throws IOException {
        return scored(search).results();
    }

    /** Searches on the caller's thread. */
    ScoredGlobalIndexResult scored(FullTextSearch search) throws IOException {
        try (GlobalIndexReader reader = reader(MoreExecutors.newDirectExecutorService())) {
            return reader.visitFullTextSearch(search).join().orElseThrow();
        }
    }

    private void closed() throws IOException {
        openStreams.decrementAndGet();
        hook.run();
    }

    @Override
    public String newFileName(String prefix) {
        return "archive";
    }

    @Override
    public PositionOutputStream newOutputStream(String name) {
        openStreams.incrementAndGet();
        out.reset();
        return new PositionOutputStream() {
            @Override
            public long getPos() {
                return out.size();
            }

            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b});
            }

            @Override
            public void write(byte[] bytes) throws IOException {
                write(bytes, 0, bytes.length);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                hook.run();
                out.write(bytes, offset, length);
            }

            @Override
            public void flush() {}

            @Override
            public void close() throws IOException {
                archive = out.toByteArray();
                closed();
            }
        };
    }

    @Override
    public SeekableInputStream getInputStream(GlobalIndexIOMeta file) {
        openStreams.incrementAndGet();
        return new ByteArraySeekableStream(archive) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                hook.run();
                return super.read(bytes, offset, length);
            }

            @Override
            public void close() throws IOException {
                closed();
            }
        };
    }
}
