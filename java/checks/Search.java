import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.globalindex.GlobalIndexResult;
import org.apache.paimon.globalindex.ScoredGlobalIndexResult;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.FullTextSearchBuilder;
import org.apache.paimon.utils.JsonSerdeUtil;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Searches through Paimon's Java API. Each line of input is a Request, and of output its seconds and hits. */
public final class Search {
    public static final class Request {
        public String table, query, mode;
        public int limit;
        public List<Long> ids;
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            Request request = JsonSerdeUtil.fromJson(line, Request.class);
            long start = System.nanoTime();
            Map<Long, Float> hits = search(request);
            double seconds = (System.nanoTime() - start) / 1e9;
            System.out.println(JsonSerdeUtil.toFlatJson(Map.of("seconds", seconds, "hits", hits)));
        }
    }

    private static Map<Long, Float> search(Request request) {
        Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(request.table))
                .copy(Map.of("full-text-index.search-mode", request.mode));
        FullTextSearchBuilder search =
                table.newFullTextSearchBuilder().withQuery("content", request.query).withLimit(request.limit);
        if (request.ids != null) {
            search.withFilter(new PredicateBuilder(table.rowType()).in(0, List.copyOf(request.ids)));
        }
        GlobalIndexResult result = search.executeLocal();
        Map<Long, Float> hits = new HashMap<>();
        for (long row : result.results()) {
            hits.put(row, ((ScoredGlobalIndexResult) result).scoreGetter().score(row));
        }
        return hits;
    }
}
