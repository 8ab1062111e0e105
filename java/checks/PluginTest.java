import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.apache.paimon.data.BinaryString;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.SeekableInputStreamWrapper;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.globalindex.GlobalIndexIOMeta;
import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexSingleColumnWriter;
import org.apache.paimon.globalindex.GlobalIndexer;
import org.apache.paimon.globalindex.ResultEntry;
import org.apache.paimon.globalindex.io.GlobalIndexFileReader;
import org.apache.paimon.globalindex.io.GlobalIndexFileWriter;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.FullTextSearch;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.RoaringNavigableMap64;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;

/** Checks the plug-in through the interfaces that Paimon calls. */
public class PluginTest implements GlobalIndexFileWriter, GlobalIndexFileReader {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    private final AtomicInteger openStreams = new AtomicInteger();
    private IOException readFailure;

    @After
    public void closesWhatItOpens() {
        assertEquals(0, openStreams.get());
    }

    @Test
    public void passesOptionsAndCountsNulls() throws IOException {
        ResultEntry entry = write(Map.of("full-text.stem", "false", "bucket", "-1"), "lakes", null, "lake").get(0);
        assertEquals(3, entry.rowCount());
        assertEquals("{\"stem\":\"false\"}", new String(entry.meta(), UTF_8));
        assertEquals(rows(2), search(match("lake", 10)));
    }

    @Test
    public void passesLimitsAndFilters() throws IOException {
        write(Map.of(), "lake", "lake", "lake");
        assertEquals(rows(0, 1), search(match("lake", 2)));
        assertEquals(rows(0, 1, 2), search(match("lake", Integer.MAX_VALUE)));
        assertEquals(rows(2), search(match("lake", 1).withIncludeRowIds(rows(2, 1L << 40))));
        assertEquals(rows(), search(match("lake", 1).withIncludeRowIds(rows())));
    }

    @Test
    public void keepsTextAfterNulAndOutsideTheBasicPlane() throws IOException {
        write(Map.of(), "lake\0river", "\uD840\uDC00");
        assertEquals(rows(0), search(match("river", 10)));
        assertEquals(rows(1), search(match("\uD840\uDC00", 10)));
    }

    @Test
    public void writesNoFileForNoRows() throws IOException {
        assertEquals(List.of(), write(Map.of()));
        assertEquals(0, folder.getRoot().list().length);
    }

    @Test
    public void reportsTheCauseOfAFailure() throws IOException {
        assertMentions("nonesuch", assertThrows(IOException.class, () -> write(Map.of("full-text.tokenizer", "nonesuch"))));
        assertMentions("string", assertThrows(IllegalArgumentException.class, () -> indexer(DataTypes.INT(), Map.of())));
        write(Map.of(), "lake");
        assertMentions("mtach", assertThrows(CompletionException.class,
                () -> search(new FullTextSearch("content", "{\"mtach\":{}}", 1))));
        readFailure = new IOException("the disk is gone");
        Throwable thrown = assertThrows(CompletionException.class, () -> search(match("lake", 1)));
        assertSame(readFailure, thrown.getCause().getCause().getCause());
    }

    private static void assertMentions(String word, Throwable thrown) {
        assertTrue(thrown.getMessage(), thrown.getMessage().contains(word));
    }

    private static RoaringNavigableMap64 rows(long... ids) {
        return RoaringNavigableMap64.bitmapOf(ids);
    }

    private static FullTextSearch match(String word, int limit) {
        return new FullTextSearch("content", "{\"match\":{\"query\":\"" + word + "\"}}", limit);
    }

    private static GlobalIndexer indexer(DataType type, Map<String, String> options) {
        return GlobalIndexer.create("full-text", List.of(new DataField(0, "content", type)), Options.fromMap(options));
    }

    private List<ResultEntry> write(Map<String, String> options, String... texts) throws IOException {
        var writer = (GlobalIndexSingleColumnWriter) indexer(DataTypes.STRING(), options).createWriter(this);
        for (int i = 0; i < texts.length; i++) {
            writer.write(BinaryString.fromString(texts[i]), i);
        }
        return writer.finish();
    }

    private RoaringNavigableMap64 search(FullTextSearch search) throws IOException {
        List<GlobalIndexIOMeta> files = List.of(new GlobalIndexIOMeta(path(), 0, null));
        try (GlobalIndexReader reader =
                indexer(DataTypes.STRING(), Map.of()).createReader(this, files, 3, null, ForkJoinPool.commonPool())) {
            return reader.visitFullTextSearch(search).join().orElseThrow().results();
        }
    }

    private Path path() {
        return new Path(folder.getRoot().getPath(), "archive");
    }

    @Override
    public String newFileName(String prefix) {
        return path().getName();
    }

    @Override
    public PositionOutputStream newOutputStream(String name) throws IOException {
        return LocalFileIO.create().newOutputStream(path(), false);
    }

    @Override
    public SeekableInputStream getInputStream(GlobalIndexIOMeta file) throws IOException {
        openStreams.incrementAndGet();
        return new SeekableInputStreamWrapper(LocalFileIO.create().newInputStream(file.filePath())) {
            @Override
            public void seek(long position) throws IOException {
                if (readFailure != null) {
                    throw readFailure;
                }
                super.seek(position);
            }

            @Override
            public void close() throws IOException {
                openStreams.decrementAndGet();
                super.close();
            }
        };
    }
}
