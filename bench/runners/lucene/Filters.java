import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.ConstantScoreScorerSupplier;
import org.apache.lucene.search.ConstantScoreWeight;
import org.apache.lucene.search.DocIdSet;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BitDocIdSet;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.RoaringDocIdSet;

/** The forms in which Lucene can take a ready-made filter. */
final class Filters {
  /**
   * Returns a searcher for each form that may be the fastest: a clause over a bit set, and either a
   * clause over a Roaring set, when few rows are allowed, or live documents, when many are.
   */
  static List<Searcher> searchers(LeafReader segment, String file) throws IOException {
    if (file == null) {
      return List.of(new Searcher(segment, null));
    }
    var bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(file))).order(ByteOrder.LITTLE_ENDIAN);
    long[] words = new long[bytes.remaining() / Long.BYTES];
    bytes.asLongBuffer().get(words);
    var allowed = new FixedBitSet(words, segment.maxDoc());
    int count = allowed.cardinality();
    var bitSet = new BitDocIdSet(allowed, count);
    var clause = new Searcher(segment, new SetQuery(bitSet));
    if (count > segment.maxDoc() / 10) {
      return List.of(clause, new Searcher(new LiveReader(segment, allowed), null));
    }
    var roaring = new RoaringDocIdSet.Builder(segment.maxDoc()).add(bitSet.iterator()).build();
    return List.of(clause, new Searcher(segment, new SetQuery(roaring)));
  }

  /** What a hit in Lucene's own query cache yields, without the look-up. */
  private static final class SetQuery extends Query {
    private final DocIdSet set;

    SetQuery(DocIdSet set) {
      this.set = set;
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
      return new ConstantScoreWeight(this, boost) {
        @Override
        public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
          return ConstantScoreScorerSupplier.fromIterator(
              set.iterator(), score(), mode, leaf.reader().maxDoc());
        }

        @Override
        public boolean isCacheable(LeafReaderContext leaf) {
          return false;
        }
      };
    }

    @Override
    public void visit(QueryVisitor visitor) {
      visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
      return "filter";
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  /** A segment whose other rows are deleted. */
  private static final class LiveReader extends FilterLeafReader {
    private final Bits live;
    private final int count;

    LiveReader(LeafReader segment, FixedBitSet allowed) {
      super(segment);
      live = allowed.asReadOnlyBits();
      count = allowed.cardinality();
    }

    @Override
    public Bits getLiveDocs() {
      return live;
    }

    @Override
    public int numDocs() {
      return count;
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return null;
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return null;
    }
  }
}
