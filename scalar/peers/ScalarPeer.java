import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fileindex.FileIndexReader;
import org.apache.paimon.fileindex.FileIndexWriter;
import org.apache.paimon.fileindex.bitmap.BitmapIndexResult;
import org.apache.paimon.fileindex.rangebitmap.RangeBitmapFileIndex;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.globalindex.GlobalIndexIOMeta;
import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexSingleColumnWriter;
import org.apache.paimon.globalindex.GlobalIndexer;
import org.apache.paimon.globalindex.KeySerializer;
import org.apache.paimon.globalindex.io.GlobalIndexFileWriter;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.FunctionVisitor;
import org.apache.paimon.shade.guava30.com.google.common.util.concurrent.MoreExecutors;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.utils.Range;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Drives Paimon's own writers and readers. Each line of input, in tabs, gets one line of output. */
public final class ScalarPeer {
    private static final LocalFileIO FILES = LocalFileIO.create();

    private String kind;
    private DataType type;
    private Options options;
    private int rows;
    private Callable<Reader> opener;
    private Reader warm;

    private record Found(long count, Iterable<? extends Number> rows) {}

    private record Reader(Closeable source, BiFunction<String, List<Object>, Found> find) implements Closeable {
        public void close() throws IOException {
            source.close();
        }
    }

    public static void main(String[] args) throws Exception {
        ScalarPeer peer = new ScalarPeer();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            List<String> words = List.of(line.split("\t", -1));
            System.out.println(peer.run(words.get(0), words.get(1), words.subList(2, words.size())));
        }
    }

    private Object run(String command, String first, List<String> rest) throws Exception {
        switch (command) {
            case "format" -> { // KIND TYPE ROWS [OPTION VALUE]...
                kind = first;
                type = DataTypeJsonParser.parseAtomicTypeSQLString(rest.get(0));
                rows = Integer.parseInt(rest.get(1));
                options = new Options();
                for (int i = 2; i < rest.size(); i += 2) {
                    options.set(rest.get(i), rest.get(i + 1));
                }
            }
            case "write" -> { // FILE VALUE...
                List<Object> values = values(rest);
                Comparator<Object> order = Comparator.nullsFirst(KeySerializer.create(type).createComparator());
                List<Integer> sorted = IntStream.range(0, rows).boxed().sorted(Comparator.comparing(values::get, order)).toList();
                write(first, values::get, i -> values.get(sorted.get(i)), sorted::get);
            }
            case "time-write" -> { // FILE FILE-OF-LINES; gives the nanoseconds of sorting and writing
                List<Object> values = values(Files.readAllLines(Path.of(rest.get(0))));
                return values.get(0) instanceof Integer ? timeIntegers(first, values) : timeStrings(first, values);
            }
            case "open" -> opener = opener(first);
            case "find" -> { // OPERATOR VALUE...
                List<Long> found = new ArrayList<>();
                try (Reader reader = opener.call()) {
                    reader.find().apply(first, values(rest)).rows().forEach(row -> found.add(row.longValue()));
                }
                return found.toString().replace(",", "");
            }
            case "time-warm", "time-cold" -> { // OPERATOR VALUES-IN-A-QUERY VALUE...; gives nanoseconds and rows
                int each = Integer.parseInt(rest.get(0));
                List<Object> values = values(rest.subList(1, rest.size()));
                boolean cold = command.equals("time-cold");
                if (warm == null) {
                    warm = opener.call();
                }
                long count = 0;
                long start = System.nanoTime();
                for (int i = 0; i < values.size(); i += each) {
                    try (Reader fresh = cold ? opener.call() : null) {
                        count += (cold ? fresh : warm).find().apply(first, values.subList(i, i + each)).count();
                    }
                }
                return (System.nanoTime() - start) + " " + count;
            }
            default -> throw new IllegalArgumentException(command);
        }
        return "done";
    }

    private long timeIntegers(String file, List<Object> boxed) throws IOException {
        int[] values = boxed.stream().mapToInt(value -> (Integer) value).toArray();
        long start = System.nanoTime();
        long[] pairs = new long[kind.equals("range-bitmap") ? 0 : rows];
        Arrays.setAll(pairs, row -> (long) values[row] << 32 | row);
        Arrays.sort(pairs);
        write(file, row -> values[row], i -> (int) (pairs[i] >> 32), i -> (int) pairs[i]);
        return System.nanoTime() - start;
    }

    private long timeStrings(String file, List<Object> values) throws IOException {
        record Pair(BinaryString value, int row) {}
        long start = System.nanoTime();
        Pair[] pairs = new Pair[kind.equals("range-bitmap") ? 0 : rows];
        Arrays.setAll(pairs, row -> new Pair((BinaryString) values.get(row), row));
        Arrays.sort(pairs, Comparator.comparing(Pair::value));
        write(file, values::get, i -> pairs[i].value(), i -> pairs[i].row());
        return System.nanoTime() - start;
    }

    private List<Object> values(List<String> texts) {
        return texts.stream().map(text -> text.equals("NULL") ? null : value(text)).toList();
    }

    private Object value(String text) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text.replace("Inf", "Infinity"));
            case DOUBLE -> Double.valueOf(text.replace("Inf", "Infinity"));
            case DECIMAL -> Decimal.fromBigDecimal(new BigDecimal(text), ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
            case DATE -> Integer.valueOf((int) LocalDateTime.parse(text).toLocalDate().toEpochDay());
            case TIMESTAMP_WITHOUT_TIME_ZONE -> Timestamp.fromLocalDateTime(LocalDateTime.parse(text));
            default -> BinaryString.fromString(text);
        };
    }

    private GlobalIndexer indexer() {
        return GlobalIndexer.create(kind, List.of(new DataField(0, "x", type)), options);
    }

    private void write(String file, IntFunction<Object> byRow, IntFunction<Object> byRank, IntUnaryOperator rowOfRank) throws IOException {
        if (kind.equals("range-bitmap")) {
            FileIndexWriter writer = new RangeBitmapFileIndex(type, options).createWriter();
            IntStream.range(0, rows).forEach(row -> writer.write(byRow.apply(row)));
            Files.write(Path.of(file), writer.serializedBytes());
            return;
        }
        GlobalIndexSingleColumnWriter writer = (GlobalIndexSingleColumnWriter) indexer().createWriter(new GlobalIndexFileWriter() {
            public String newFileName(String prefix) {
                return file;
            }

            public PositionOutputStream newOutputStream(String name) throws IOException {
                return FILES.newOutputStream(new org.apache.paimon.fs.Path(name), true);
            }
        });
        IntStream.range(0, rows).forEach(i -> writer.write(byRank.apply(i), rowOfRank.applyAsInt(i)));
        Files.write(Path.of(file + ".meta"), writer.finish().get(0).meta());
    }

    /** Each reader has an empty cache of its own. */
    private Callable<Reader> opener(String file) throws IOException {
        org.apache.paimon.fs.Path path = new org.apache.paimon.fs.Path(file);
        long size = Files.size(Path.of(file));
        if (kind.equals("range-bitmap")) {
            return () -> {
                SeekableInputStream in = FILES.newInputStream(path);
                FileIndexReader index = new RangeBitmapFileIndex(type, options).createReader(in, 0, (int) size);
                return new Reader(in, (operator, values) -> {
                    var found = ((BitmapIndexResult) visit(index, operator, values)).get();
                    return new Found(found.getCardinality(), (Iterable<Integer>) found::iterator);
                });
            };
        }
        GlobalIndexIOMeta meta = new GlobalIndexIOMeta(path, size, rows, Files.readAllBytes(Path.of(file + ".meta")));
        return () -> {
            GlobalIndexReader index = indexer().createReader(own -> FILES.newInputStream(own.filePath()), List.of(meta), rows,
                    List.of(new Range(0, rows - 1)), MoreExecutors.newDirectExecutorService());
            return new Reader(index, (operator, values) -> {
                var found = visit(index, operator, values).join().orElseThrow().results();
                return new Found(found.getLongCardinality(), found);
            });
        };
    }

    private <T> T visit(FunctionVisitor<T> index, String operator, List<Object> values) {
        FieldRef x = new FieldRef(0, "x", type);
        return switch (operator) {
            case "=" -> index.visitEqual(x, values.get(0));
            case "<>" -> index.visitNotEqual(x, values.get(0));
            case "<" -> index.visitLessThan(x, values.get(0));
            case ">" -> index.visitGreaterThan(x, values.get(0));
            case "BETWEEN" -> index.visitBetween(x, values.get(0), values.get(1));
            case "STARTS" -> index.visitStartsWith(x, values.get(0));
            case "IN" -> index.visitIn(x, values);
            default -> index.visitIsNull(x);
        };
    }
}
