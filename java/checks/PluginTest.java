import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.apache.paimon.data.BinaryString;
import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexSingleColumnWriter;
import org.apache.paimon.globalindex.ResultEntry;
import org.apache.paimon.predicate.FullTextSearch;
import org.apache.paimon.shade.guava30.com.google.common.base.Throwables;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.utils.RoaringNavigableMap64;
import org.junit.After;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Checks the plug-in through the interfaces that Paimon calls. */
public class PluginTest {
    private static final FullTextSearch LAKE = Shard.match("lake", 2);

    private final Shard shard = new Shard();

    @After
    public void closesWhatItOpens() {
        assertEquals(0, shard.openStreams.get());
    }

    @Test
    public void passesOptionsAndCountsNulls() throws IOException {
        ResultEntry entry = shard.write(Map.of("full-text.stem", "false", "bucket", "-1"), "lakes", null, "lake").get(0);
        assertEquals(3, entry.rowCount());
        assertEquals("{\"stem\":\"false\"}", new String(entry.meta(), UTF_8));
        assertEquals(rows(2), shard.search(LAKE));
    }

    @Test
    public void passesLimitsAndFilters() throws IOException {
        shard.write(Map.of(), "lake", "lake", "lake");
        assertEquals(rows(0, 1), shard.search(LAKE));
        assertEquals(rows(0, 1, 2), shard.search(Shard.match("lake", Integer.MAX_VALUE)));
        assertEquals(rows(2), shard.search(Shard.match("lake", 1).withIncludeRowIds(rows(2, 1L << 40))));
        assertEquals(rows(), shard.search(Shard.match("lake", 1).withIncludeRowIds(rows())));
    }

    @Test
    public void keepsTextAroundNulAndBadBytesAndOutsideTheBasicPlane() throws IOException {
        shard.write(Map.of(), List.of(BinaryString.fromString("lake\0river"), BinaryString.fromString("\uD840\uDC00"),
                BinaryString.fromBytes(new byte[] {'x', (byte) 0xff, 'y', (byte) 0xe6})));
        assertEquals(rows(0), shard.search(Shard.match("river", 10)));
        assertEquals(rows(1), shard.search(Shard.match("\uD840\uDC00", 10)));
        assertEquals(rows(2), shard.search(Shard.match("\uD840 y", 10)));
    }

    @Test
    public void movesBlocksLargerThanAChunk() throws IOException {
        shard.write(Map.of(), IntStream.range(0, 600_000).mapToObj(i -> i < 599_999 ? "a" : "lake").toArray(String[]::new));
        assertEquals(rows(599_999), shard.search(LAKE));
    }

    @Test
    public void writesNoFileForNoRows() throws IOException {
        assertEquals(List.of(), shard.write(Map.of(), List.of()));
        assertNull(shard.archive);
    }

    @Test
    public void namesTheCauseOfAFailure() throws IOException {
        assertFails("nonesuch", () -> shard.write(Map.of("full-text.tokenizer", "nonesuch"), "lake"));
        assertFails("string", () -> Shard.indexer(DataTypes.INT(), Map.of()));
        writeNewArchive();
        assertFails("mtach", () -> shard.search(new FullTextSearch("content", "{\"mtach\":{}}", 1)));
        shard.archive = Arrays.copyOf(shard.archive, shard.archive.length / 2);
        assertFails("pread callback failed", () -> shard.search(LAKE));
        shard.archive = new byte[64];
        assertFails("invalid storage format", () -> shard.search(LAKE));
    }

    @Test
    public void refusesCallsAfterTheEnd() throws IOException {
        var writer = (GlobalIndexSingleColumnWriter) Shard.indexer(DataTypes.STRING(), Map.of()).createWriter(shard);
        writer.write("lake", 0);
        assertFails("twice", () -> writer.write("lake", 0));
        writer.finish();
        assertFails("closed", () -> writer.write("lake", 1));
        assertFails("closed", writer::finish);
        assertTrue("no second file is made", shard.archive.length > 0);
    }

    @Test
    public void survivesEachFailureOfAStream() throws Exception {
        List<Shard.Hook> failures = List.of(
                () -> { throw new IOException("the disk is gone"); },
                () -> { throw new IllegalStateException("the pool is shut down"); },
                () -> { throw new OutOfMemoryError(); },
                PluginTest::overflowTheStack);
        for (Shard.Hook failure : failures) {
            for (int call = 1; failsAt(call, failure, this::writeNewArchive); call++) {}
            boolean struck = true;
            for (int call = 1; struck; call++) {
                writeNewArchive();
                struck = failsAt(call, failure, () -> shard.search(LAKE));
                assertEquals(rows(0, 1), shard.search(LAKE));
            }
        }
    }

    /** Reports whether the action came to that call of a stream. Its failure then has to be the cause of the action's. */
    private boolean failsAt(int call, Shard.Hook failure, Shard.Hook action) {
        AtomicInteger left = new AtomicInteger(call);
        Throwable[] injected = {null};
        shard.hook = () -> {
            try {
                if (left.decrementAndGet() == 0) {
                    failure.run();
                }
            } catch (Throwable e) {
                injected[0] = e;
                throw e;
            }
        };
        Throwable cause = null;
        try {
            action.run();
        } catch (Throwable e) {
            cause = Throwables.getRootCause(e);
        }
        shard.hook = () -> {};
        assertSame(injected[0], cause);
        assertTrue("a write or search uses the stream, and closes it", cause != null || call > 2);
        return cause != null;
    }

    /** The JVM learns of an overflow by a signal, which passes through Go's handler first. */
    private static void overflowTheStack() {
        overflowTheStack();
    }

    @Test
    public void keepsAnInterrupt() throws IOException {
        Thread.currentThread().interrupt();
        writeNewArchive();
        shard.hook = () -> {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException();
            }
        };
        Throwable thrown = assertThrows(CompletionException.class, () -> shard.search(LAKE));
        assertTrue(Throwables.getRootCause(thrown) instanceof InterruptedIOException);
        assertTrue(Thread.interrupted());
        assertEquals(rows(0, 1), shard.search(LAKE));
    }

    @Test
    public void finishesASearchThatOutlivesItsReader() throws IOException {
        writeNewArchive();
        GlobalIndexReader reader = shard.reader(ForkJoinPool.commonPool());
        shard.hook = reader::close;
        assertEquals(rows(0, 1), reader.visitFullTextSearch(LAKE).join().orElseThrow().results());
    }

    /** Hadoop's streams find their user and their classes through the thread. */
    @Test
    public void usesStreamsOnlyOnTheCallersThread() throws IOException {
        Thread caller = Thread.currentThread();
        shard.hook = () -> assertSame(caller, Thread.currentThread());
        writeNewArchive();
        assertEquals(rows(0, 1), shard.search(Shard.match("lake river", 2)));
    }

    /** Writes an archive that is not in the cache, and takes several reads. */
    private void writeNewArchive() throws IOException {
        String word = UUID.randomUUID().toString().replace("-", "");
        shard.write(Map.of(), IntStream.range(0, 2000).mapToObj(i -> "lake river " + i + word).toArray(String[]::new));
    }

    private static void assertFails(String words, ThrowingRunnable action) {
        String message = assertThrows(Exception.class, action).getMessage();
        assertTrue(message, message.contains(words));
    }

    private static RoaringNavigableMap64 rows(long... ids) {
        return RoaringNavigableMap64.bitmapOf(ids);
    }
}
