package tarn.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Pointer;
import org.apache.paimon.globalindex.GlobalIndexIOMeta;
import org.apache.paimon.globalindex.ScoredGlobalIndexResult;
import org.apache.paimon.globalindex.io.GlobalIndexFileReader;
import org.apache.paimon.predicate.FullTextSearch;
import org.apache.paimon.utils.RoaringNavigableMap64;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Searches the archive of one shard. Each search opens and closes it: the library's cache makes that cheap. */
final class ShardReader extends NoPredicates {
    private final GlobalIndexFileReader files;
    private final GlobalIndexIOMeta archive;
    private final long rows;
    private final ExecutorService executor;

    ShardReader(GlobalIndexFileReader files, GlobalIndexIOMeta archive, long rows, ExecutorService executor) {
        this.files = files;
        this.archive = archive;
        this.rows = rows;
        this.executor = executor;
    }

    @Override
    public CompletableFuture<Optional<ScoredGlobalIndexResult>> visitFullTextSearch(FullTextSearch search) {
        return CompletableFuture.supplyAsync(() -> Optional.of(openAndSearch(search)), executor);
    }

    private ScoredGlobalIndexResult openAndSearch(FullTextSearch search) {
        if (search.includeRowIds() != null && search.includeRowIds().isEmpty()) {
            return ScoredGlobalIndexResult.createEmpty();
        }
        try (LentStream in = new LentStream(files.getInputStream(archive))) {
            LibraryLoader.load();
            Pointer reader = Library.paimon_ftindex_reader_open(in.asInput());
            in.check(reader != null);
            try {
                return search(reader, in, search);
            } finally {
                Library.paimon_ftindex_reader_free(reader);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("searching " + archive.filePath() + ": " + e.getMessage(), e);
        }
    }

    private ScoredGlobalIndexResult search(Pointer reader, LentStream in, FullTextSearch search) throws IOException {
        byte[] query = Library.terminated(search.query().getBytes(UTF_8));
        int capacity = (int) Math.min(search.limit(), rows);
        long[] ids = new long[capacity];
        float[] scores = new float[capacity];
        long[] found = new long[1];
        if (search.includeRowIds() == null) {
            in.check(Library.paimon_ftindex_reader_search(
                    reader, query, search.limit(), ids, scores, capacity, found) == 0);
        } else {
            byte[] filter = search.includeRowIds().serialize();
            in.check(Library.paimon_ftindex_reader_search_with_roaring_filter(
                    reader, query, search.limit(), filter, filter.length, ids, scores, capacity, found) == 0);
        }

        RoaringNavigableMap64 hits = new RoaringNavigableMap64();
        Map<Long, Float> scoreOf = new HashMap<>();
        for (int i = 0; i < found[0]; i++) {
            hits.add(ids[i]);
            scoreOf.put(ids[i], scores[i]);
        }
        return ScoredGlobalIndexResult.create(hits, scoreOf::get);
    }

    @Override
    public void close() {}
}
