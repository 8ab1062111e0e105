import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.UnicodeUtil;

/** Builds one segment, with positions and nothing stored, whose document numbers are row ids. */
record Indexer(String path, String rows, List<String> fields, boolean cut, long maxBytes) {
  private static final int MAX_TOKEN_BYTES = 40;

  /** The most that CharTokenizer allows. It splits longer tokens, which would shift positions. */
  private static final int MAX_TOKEN_CHARS = 1 << 20;

  /** Just under the limit at which Lucene flushes a thread's segment whatever the setting. */
  private static final int BUFFER_MB = 1900;

  void build() throws IOException {
    var keepsOrder = new LogDocMergePolicy();
    keepsOrder.setNoCFSRatio(0);
    var config =
        new IndexWriterConfig(analyzer())
            .setRAMBufferSizeMB(BUFFER_MB)
            .setUseCompoundFile(false)
            .setMergePolicy(keepsOrder);
    var document = fields.stream().map(name -> new TextField(name, "", Field.Store.NO)).toList();
    try (var in = Files.newBufferedReader(Path.of(rows));
        var writer = new IndexWriter(new MMapDirectory(Path.of(path)), config)) {
      long left = maxBytes > 0 ? maxBytes : Long.MAX_VALUE;
      for (String line; left > 0 && (line = in.readLine()) != null; left -= line.length()) {
        String[] texts = line.split("\t", -1);
        for (int i = 0; i < texts.length; i++) {
          document.get(i).setStringValue(texts[i]);
        }
        writer.addDocument(document);
      }
      writer.forceMerge(1);
    }
  }

  private Analyzer analyzer() {
    return new Analyzer() {
      @Override
      protected TokenStreamComponents createComponents(String field) {
        Tokenizer words =
            new CharTokenizer(TokenStream.DEFAULT_TOKEN_ATTRIBUTE_FACTORY, MAX_TOKEN_CHARS) {
              @Override
              protected boolean isTokenChar(int c) {
                return cut ? c != ' ' : isAlphanumeric(c);
              }
            };
        TokenStream kept = new ShortTokens(words);
        return new TokenStreamComponents(words, cut ? kept : new LowerCaseFilter(kept));
      }
    };
  }

  private static boolean isAlphanumeric(int c) {
    if (c < 0x80) {
      return Character.isLetterOrDigit(c);
    }
    return Character.isAlphabetic(c)
        || Character.isDigit(c)
        || Character.getType(c) == Character.OTHER_NUMBER;
  }

  /** Drops tokens by their length in UTF-8. A dropped token keeps its position. */
  private static final class ShortTokens extends FilteringTokenFilter {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

    ShortTokens(TokenStream in) {
      super(in);
    }

    @Override
    protected boolean accept() {
      return term.length() * UnicodeUtil.MAX_UTF8_BYTES_PER_CHAR < MAX_TOKEN_BYTES
          || UnicodeUtil.calcUTF16toUTF8Length(term, 0, term.length()) < MAX_TOKEN_BYTES;
    }
  }
}
