import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.globalindex.GlobalIndexResult;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/**
 * Times the top 10 and its rows through Paimon's Java API: {@code TopRows TABLE QUERIES PASSES}.
 * For each search it prints the seconds and the number of rows.
 */
public final class TopRows {
    public static void main(String[] args) throws Exception {
        Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(args[0]));
        List<String> queries = Files.readAllLines(java.nio.file.Path.of(args[1]));
        for (int pass = 0; pass < Integer.parseInt(args[2]); pass++) {
            for (String query : queries) {
                long start = System.nanoTime();
                GlobalIndexResult hits =
                        table.newFullTextSearchBuilder().withQuery("content", query).withLimit(10).executeLocal();
                ReadBuilder read = table.newReadBuilder();
                List<String> texts = new ArrayList<>();
                read.newRead().createReader(read.newScan().withGlobalIndexResult(hits).plan())
                        .forEachRemaining(row -> texts.add(row.getString(2).toString()));
                System.out.println((System.nanoTime() - start) / 1e9 + " " + texts.size());
            }
        }
        System.exit(0);
    }
}
