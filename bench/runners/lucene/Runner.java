import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.Query;
import org.apache.lucene.store.MMapDirectory;

/** Runs Lucene under the protocol that the Go package bench/protocol defines. */
public final class Runner {
  record Request(Indexer build, Indexer open, Search search) {}

  record Search(List<Node> queries, int limit, int passes, String filter) {}

  record Answer(int hits, float first, float last) {}

  record Reply(long[] nanos, Answer[] answers) {}

  public static void main(String[] args) throws IOException {
    var gson = new Gson();
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    LeafReader segment = null;
    for (String line; (line = in.readLine()) != null; ) {
      Request request = gson.fromJson(line, Request.class);
      var reply = new Reply(null, null);
      if (request.build != null) {
        long start = System.nanoTime();
        request.build.build();
        reply = new Reply(new long[] {System.nanoTime() - start}, null);
      } else if (request.open != null) {
        var directory = new MMapDirectory(Path.of(request.open.path()));
        segment = DirectoryReader.open(directory).leaves().getFirst().reader();
      } else {
        reply = time(segment, request.search);
      }
      System.out.println(gson.toJson(reply));
    }
  }

  /** Where a query or a filter has several forms, each query keeps the time of its best. */
  private static Reply time(LeafReader segment, Search search) throws IOException {
    int n = search.queries.size();
    var reply = new Reply(new long[n], new Answer[n]);
    Arrays.fill(reply.nanos, Long.MAX_VALUE);
    for (Searcher searcher : Filters.searchers(segment, search.filter)) {
      var forms = new ArrayList<List<Supplier<Query>>>();
      for (Node node : search.queries) {
        forms.add(node.forms(search.limit > 0, searcher::restrict));
      }
      for (int form = 0; form < forms.getFirst().size(); form++) {
        for (int pass = 0; pass < search.passes; pass++) {
          for (int i = 0; i < n; i++) {
            Supplier<Query> query = forms.get(i).get(form);
            long start = System.nanoTime();
            Answer answer = searcher.answer(query.get(), search.limit);
            reply.nanos[i] = Math.min(reply.nanos[i], System.nanoTime() - start);
            if (reply.answers[i] != null && reply.answers[i].hits != answer.hits) {
              throw new IllegalStateException("two forms disagree on " + query.get());
            }
            reply.answers[i] = answer;
          }
        }
      }
    }
    return reply;
  }
}
