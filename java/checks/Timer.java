import org.apache.paimon.data.BinaryString;
import org.apache.paimon.globalindex.ScoredGlobalIndexResult;
import org.apache.paimon.predicate.FullTextSearch;
import org.apache.paimon.utils.RoaringNavigableMap64;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Times the plug-in as capi/clients/timer.c times a library, but on an archive in memory. It takes no LIBRARY. */
public final class Timer {
    private static final Shard SHARD = new Shard();
    private static final StringBuilder OUT = new StringBuilder();
    private static long reads;

    public static void main(String[] args) throws IOException {
        Path archive = Path.of(args[1]);
        int passes = Integer.parseInt(args[2]);
        List<String> lines = Files.readAllLines(Path.of(args[3]));
        if (args[0].equals("build")) {
            Map<String, String> options = new HashMap<>();
            for (int i = 4; i < args.length; i += 2) {
                options.put("full-text." + args[i], args[i + 1]);
            }
            build(passes, lines.stream().map(BinaryString::fromString).collect(Collectors.toList()), options);
            Files.write(archive, SHARD.archive);
        } else {
            RoaringNavigableMap64 filter = null;
            if (args.length > 5) {
                filter = new RoaringNavigableMap64();
                filter.deserialize(Files.readAllBytes(Path.of(args[5])));
            }
            SHARD.archive = Files.readAllBytes(archive);
            search(passes, lines, Integer.parseInt(args[4]), filter);
        }
        System.out.print(OUT);
    }

    private static void build(int passes, List<BinaryString> rows, Map<String, String> options) throws IOException {
        for (int pass = 0; pass < passes; pass++) {
            long start = System.nanoTime();
            SHARD.write(options, rows);
            OUT.append((System.nanoTime() - start) / 1e9).append('\n');
        }
    }

    private static void search(int passes, List<String> queries, int limit, RoaringNavigableMap64 filter) throws IOException {
        SHARD.rows = limit;
        SHARD.hook = () -> reads++;
        for (int pass = 0; pass < passes; pass++) {
            for (String query : queries) {
                reads = -1; // closing counts too
                long start = System.nanoTime();
                ScoredGlobalIndexResult hits = SHARD.scored(new FullTextSearch("text", query, limit).withIncludeRowIds(filter));
                double seconds = (System.nanoTime() - start) / 1e9;
                float best = 0;
                for (long row : hits.results()) {
                    best = Math.max(best, hits.scoreGetter().score(row));
                }
                OUT.append(seconds).append(' ').append(reads).append(' ');
                OUT.append(hits.results().getLongCardinality()).append(' ').append(best).append('\n');
            }
        }
    }
}
