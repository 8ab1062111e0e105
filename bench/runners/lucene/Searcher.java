import java.io.IOException;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TopScoreDocCollectorManager;

/** Searches one segment on the calling thread, with no query cache. */
final class Searcher extends IndexSearcher {
  /** Lucene leaves the constant factor k1 + 1 out of BM25. */
  private static final float SCORE_SCALE = 2.2f;

  private final Query filter;

  /** The filter may be null. */
  Searcher(LeafReader segment, Query filter) {
    super(segment);
    this.filter = filter;
    setQueryCache(null);
  }

  Query restrict(Query query) {
    if (filter == null) {
      return query;
    }
    return new BooleanQuery.Builder().add(query, Occur.MUST).add(filter, Occur.FILTER).build();
  }

  Runner.Answer answer(Query query, int limit) throws IOException {
    if (limit == 0) {
      return new Runner.Answer(count(query), 0, 0);
    }
    // With the threshold at the limit, no hit is counted beyond those returned.
    ScoreDoc[] top = search(query, new TopScoreDocCollectorManager(limit, limit)).scoreDocs;
    if (top.length == 0) {
      return new Runner.Answer(0, 0, 0);
    }
    return new Runner.Answer(
        top.length, SCORE_SCALE * top[0].score, SCORE_SCALE * top[top.length - 1].score);
  }

  /** Counts the rows that have no tokens in N, as the other engines do. */
  @Override
  public CollectionStatistics collectionStatistics(String field) throws IOException {
    CollectionStatistics s = super.collectionStatistics(field);
    if (s == null || s.docCount() == s.maxDoc() || s.sumDocFreq() < s.maxDoc()) {
      return s;
    }
    return new CollectionStatistics(
        field, s.maxDoc(), s.maxDoc(), s.sumTotalTermFreq(), s.sumDocFreq());
  }
}
