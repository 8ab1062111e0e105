package engine_test

import (
	"slices"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// These are the places where a kind of query meets an analysis other than the default.

func TestFoldingMakesNoWildcards(t *testing.T) {
	table(options{"tokenizer": "raw"}, "a＊b", "axb", "Why？", "whys", "c＼", "c＼d", "cd", "a*b").expect(t, finds{
		`{"wildcard":{"query":"A＊?"}}`:   {0, 7},
		`{"wildcard":{"query":"À\\＊b"}}`: {0, 7},
		`{"wildcard":{"query":"À\\*b"}}`: {0, 7},
		`{"wildcard":{"query":"À*b"}}`:   {0, 1, 7},
		`{"wildcard":{"query":"*＼"}}`:    {4},
		`{"wildcard":{"query":"c＼d"}}`:   {5},
		`{"prefix":{"query":"A＊"}}`:      {0, 7},
		`*hy？`:                           {2},
	})
}

func TestCrossFieldsOfDifferentAnalyses(t *testing.T) {
	rows := []string{"brand=Nike|title=Shoes", "brand=Acme|title=The Nike shoes", "brand=Nike shoes", "brand=The Nike|title=socks"}
	for _, c := range []struct {
		key, value, text string
		want             []int64
	}{
		{"tokenizer", "raw", "nike shoes", []int64{1, 2}},
		{"tokenizer", "ngram", "nike shoes", []int64{1, 2}},
		{"tokenizer", "jieba", "nike shoes", []int64{0, 1, 2}},
		{"remove-stop-words", "false", "the nike shoes", []int64{0, 1, 2}},
		{"remove-stop-words", "false", "the nike socks", []int64{3}},
		{"remove-stop-words", "false", "the", []int64{3}},
		{"remove-stop-words", "false", "the of", nil},
	} {
		r := table(options{"text-fields": "brand,title", "fields.brand." + c.key: c.value}, rows...)
		q := &query.MultiMatch{Text: c.text, Columns: r.Fields(), Operator: query.And, CrossFields: true}
		got := idsOf(ranking(t, r, r.oracle, q))
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s with %s=%s: got rows %v, want %v", c.text, c.key, c.value, got, c.want)
		}
	}
}

func TestCrossFieldsFindsAllThatOneColumnDoes(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	o := options{
		"text-fields": "a,b,c,d", "fields.b.remove-stop-words": "false", "fields.c.tokenizer": "raw", "fields.d.stop-words": "lake;data",
	}
	shape := oracle.Shape{Fields: []string{"a", "b", "c", "d"}, Words: oracle.English, Separator: " ", MaxWords: 4}
	c := newCorpus(o, oracle.RandomRows(random, oracle.RandomIDs(random, "contiguous", 200), shape))
	shards := split(c, 70).search(engine.ShardOptions{SharedStatistics: true})
	for _, row := range c.rows[:trials(60)] {
		for _, value := range row.Values {
			q := &query.MultiMatch{Text: value.Text, Columns: shape.Fields, Operator: query.And}
			lost := must(c.Matches(t.Context(), q, engine.SearchOptions{}))
			q.CrossFields = true
			checkOptions(t, shards, q, ranking(t, c, c.oracle, q), engine.SearchOptions{Limit: 3})
			if lost.AndNot(must(c.Matches(t.Context(), q, engine.SearchOptions{}))); !lost.IsEmpty() {
				t.Fatalf("%s loses the rows %v", show(q), lost)
			}
		}
	}
}

func TestValuesStayApartWhenPositionsCountCharacters(t *testing.T) {
	for _, searchMode := range []string{"true", "false"} {
		o := options{"tokenizer": "jieba", "jieba.ordinal-position": "false", "jieba.search-mode": searchMode}
		table(o, "北京|工作", "北京工作", "北京。||工作", "清华大学。|工作").expect(t, finds{
			`"北京工作"`: {1}, `"北京工作"~1`: {0, 1}, `"北京工作"~2`: {0, 1, 2}, `"清华大学工作"`: {}, `"清华大学工作"~1`: {3},
		})
	}
}

func TestTypedChineseIsWordsUnderNativeAnalysis(t *testing.T) {
	table(options{"tokenizer": "jieba", "native-analysis": "true"}, "北京工作", "上海 大学", "hello world").expect(t, finds{
		"北京的大学": {0, 1}, "北京 天气": {0}, "+工作北京": {0}, `"工作北京"`: {},
	})
}

func TestHighlighterKnowsEveryShardsAnalysis(t *testing.T) {
	const text = "lakes, laking and snowflakes"
	shards := []engine.Shard{
		{Reader: table(nil, text).Reader},
		{Reader: table(options{"tokenizer": "ngram"}, text).Reader, Offset: 1},
		{Reader: table(options{"text-fields": "title", "stem": "false"}, "title="+text).Reader, Offset: 2},
	}
	h := must(must(engine.NewShards(shards, engine.ShardOptions{})).Highlighter(t.Context(), query.AnyWord("", "lakes")))
	spans := h.Spans("title", text)
	got := highlight.Whole(text, spans).HTML()
	if got != "<mark>lakes</mark>, <mark>laking</mark> and snowf<mark>lakes</mark>" || len(slices.Compact(spans)) != len(spans) {
		t.Errorf("got %s from %v", got, spans)
	}
}

// J has no composed form with a caron, but j has.
func TestReaderHasTheWritersStopWords(t *testing.T) {
	c := table(options{"stop-words": "J\u030ca"}, "red J\u030ca fox", "red \u01f0a fox")
	for id, row := range c.rows {
		if !slices.Contains(idsOf(ranking(t, c, c.oracle, query.ExactPhrase("", row.Values[0].Text))), int64(id)) {
			t.Errorf("row %d is not found by its own text", id)
		}
	}
}

func TestAnInvalidByteComposesNothingUnderNativeAnalysis(t *testing.T) {
	for _, tokenizer := range []string{"default", "whitespace"} {
		c := table(options{"tokenizer": tokenizer, "native-analysis": "true"}, "cafe\u0301s \xff")
		c.expect(t, finds{"cafe\u0301s": {0}, "\"cafe\u0301s \xff\"": {0}})
	}
}
