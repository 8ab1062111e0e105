import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.index.Term;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.MultiTermQuery.RewriteMethod;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.WildcardQuery;
import org.apache.lucene.util.automaton.Operations;

/** An analysed query, as the driver sends it. */
record Node(
    String kind,
    String field,
    List<String> terms,
    List<Integer> positions,
    int distance,
    float factor,
    List<Node> must,
    List<Node> should,
    List<Node> mustNot) {

  /** Returns the ways to ask this query. Only those that build an automaton do work when called. */
  List<Supplier<Query>> forms(boolean ranked, UnaryOperator<Query> restrict) {
    return switch (kind) {
      case "fuzzy", "prefix", "wildcard" ->
          rewrites(ranked)
              .<Supplier<Query>>map(rewrite -> () -> restrict.apply(expansion(rewrite)))
              .toList();
      default -> queries(ranked).map(restrict).<Supplier<Query>>map(q -> () -> q).toList();
    };
  }

  private Stream<RewriteMethod> rewrites(boolean ranked) {
    if (ranked && kind.equals("fuzzy")) {
      return Stream.of(FuzzyQuery.defaultRewriteMethod(IndexSearcher.getMaxClauseCount()));
    }
    return Stream.of(
        MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE, MultiTermQuery.CONSTANT_SCORE_REWRITE);
  }

  private Query expansion(RewriteMethod rewrite) {
    return switch (kind) {
      case "fuzzy" ->
          new FuzzyQuery(term(0), distance, 0, IndexSearcher.getMaxClauseCount(), true, rewrite);
      case "prefix" -> new PrefixQuery(term(0), rewrite);
      default -> new WildcardQuery(term(0), Operations.DEFAULT_DETERMINIZE_WORK_LIMIT, rewrite);
    };
  }

  private Stream<Query> queries(boolean ranked) {
    if (!kind.equals("demote")) {
      return Stream.of(query());
    }
    Query positive = must.getFirst().query();
    Query negative = mustNot.getFirst().query();
    if (!ranked) {
      return Stream.of(positive);
    }
    // The second form, a union of the rows left alone and those demoted, can prune.
    Query both =
        new BooleanQuery.Builder().add(positive, Occur.MUST).add(negative, Occur.FILTER).build();
    return Stream.of(
        FunctionScoreQuery.boostByQuery(positive, negative, factor),
        new BooleanQuery.Builder()
            .add(booleanQuery(), Occur.SHOULD)
            .add(new BoostQuery(both, factor), Occur.SHOULD)
            .build());
  }

  private Query query() {
    return switch (kind) {
      case "term" -> new TermQuery(term(0));
      case "phrase" -> phrase();
      case "boolean" -> booleanQuery();
      default -> throw new IllegalArgumentException("unknown kind of query: " + kind);
    };
  }

  private Query phrase() {
    var phrase = new PhraseQuery.Builder().setSlop(distance);
    for (int i = 0; i < terms.size(); i++) {
      phrase.add(term(i), positions.get(i));
    }
    return phrase.build();
  }

  private Query booleanQuery() {
    var builder = new BooleanQuery.Builder();
    add(builder, must, Occur.MUST);
    add(builder, should, Occur.SHOULD);
    add(builder, mustNot, Occur.MUST_NOT);
    return builder.build();
  }

  private static void add(BooleanQuery.Builder builder, List<Node> clauses, Occur occur) {
    if (clauses != null) {
      clauses.forEach(clause -> builder.add(clause.query(), occur));
    }
  }

  private Term term(int i) {
    return new Term(field, terms.get(i));
  }
}
