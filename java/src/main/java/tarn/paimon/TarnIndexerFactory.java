package tarn.paimon;

import org.apache.paimon.globalindex.GlobalIndexIOMeta;
import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexWriter;
import org.apache.paimon.globalindex.GlobalIndexer;
import org.apache.paimon.globalindex.GlobalIndexerFactory;
import org.apache.paimon.globalindex.io.GlobalIndexFileReader;
import org.apache.paimon.globalindex.io.GlobalIndexFileWriter;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.utils.Range;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;

/** Makes Tarn Paimon's indexer for the type {@code full-text}. */
public final class TarnIndexerFactory implements GlobalIndexerFactory {
    static final String TYPE = "full-text";
    private static final String PREFIX = TYPE + ".";

    @Override
    public String identifier() {
        return TYPE;
    }

    @Override
    public boolean supportsFullTextSearch() {
        return true;
    }

    @Override
    public GlobalIndexer create(List<DataField> fields, Options options) {
        if (fields.size() != 1 || !fields.get(0).type().is(DataTypeFamily.CHARACTER_STRING)) {
            throw new IllegalArgumentException("a full-text index takes one string column, not " + fields);
        }
        Map<String, String> indexOptions = indexOptions(options);
        return new GlobalIndexer() {
            @Override
            public GlobalIndexWriter createWriter(GlobalIndexFileWriter files) throws IOException {
                return new ShardWriter(files, indexOptions);
            }

            @Override
            public GlobalIndexReader createReader(
                    GlobalIndexFileReader files, List<GlobalIndexIOMeta> archives,
                    long rows, List<Range> ranges, ExecutorService executor) {
                if (archives.size() != 1) {
                    throw new IllegalArgumentException("a full-text shard has one file, not " + archives.size());
                }
                return new ShardReader(files, archives.get(0), rows, executor);
            }
        };
    }

    /**
     * Paimon's manual separates a procedure's options with commas, but Flink's procedures split only
     * at semicolons. The later options then arrive inside the value of the first.
     */
    private static Map<String, String> indexOptions(Options options) {
        Map<String, String> split = new TreeMap<>();
        options.removePrefix(PREFIX).toMap().forEach((key, value) -> {
            for (String option : (key + "=" + value).split(",\\s*" + Pattern.quote(PREFIX) + "(?=[^,=]+=)")) {
                String[] parts = option.split("=", 2);
                split.put(parts[0], parts[1]);
            }
        });
        return split;
    }
}
