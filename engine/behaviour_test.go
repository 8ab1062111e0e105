package engine_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// finds maps queries, in JSON or the text syntax, to their rows, best first.
type finds map[string][]int64

// expect holds the rows to those listed, and their scores to brute force.
func (c *corpus) expect(t *testing.T, cases finds) {
	t.Helper()
	for text, want := range cases {
		q := query.ParseLenient(text, c)
		if strings.HasPrefix(text, "{") {
			q = parse(text)
		}
		if got := idsOf(ranking(t, c, c.oracle, q)); !slices.Equal(got, want) {
			t.Errorf("%s: got rows %v, want %v", text, got, want)
		}
	}
}

func (c *corpus) searchError(t *testing.T, text string) error {
	_, err := c.Search(t.Context(), parse(text), engine.SearchOptions{})
	return err
}

func TestMatch(t *testing.T) {
	table(nil, "red fox", "red", "fox", "grey owl", "").expect(t, finds{
		`{"match":{"query":"red fox"}}`:                              {0, 1, 2},
		`{"match":{"query":"red fox fox"}}`:                          {0, 2, 1},
		`{"match":{"query":"Foxes, red!","operator":"And"}}`:         {0},
		`{"match":{"query":"red cat","operator":"And"}}`:             {},
		`{"match":{"query":"the ,"}}`:                                {},
		`{"match":{"query":"red fox owl","minimum_should_match":2}}`: {0},
		`{"match":{"query":"red red owl","minimum_should_match":2}}`: {1, 0},
		`{"match":{"query":"red fox","minimum_should_match":3}}`:     {},
		`{"match_all":{"boost":2}}`:                                  {0, 1, 2, 3, 4},
	})
}

func TestFuzzyMatch(t *testing.T) {
	table(nil, "lake", "cake", "lk", "running", "ox", "湖泊水").expect(t, finds{
		`{"match":{"query":"lake","fuzziness":1}}`:                   {0, 1},
		`{"match":{"query":"lake","fuzziness":2}}`:                   {0, 1, 2},
		`{"match":{"query":"lake","fuzziness":1,"prefix_length":1}}`: {0},
		`{"match":{"query":"lkae","fuzziness":"auto"}}`:              {0},
		`{"match":{"query":"ax","fuzziness":"auto"}}`:                {},
		`{"match":{"query":"ax","fuzziness":1}}`:                     {4},
		`{"match":{"query":"runnign","fuzziness":1}}`:                {3},
		`{"match":{"query":"湖水泊","fuzziness":1,"prefix_length":1}}`:  {5},
	})
}

func TestSeveralFields(t *testing.T) {
	c := table(options{"text-fields": "brand,title"}, "brand=Nike|title=Shoes", "brand=Acme|title=Nike shoes", "brand=Nike|title=Nike", "title=socks")
	c.expect(t, finds{
		`{"match":{"query":"nike"}}`:                  {2, 0, 1},
		`{"match":{"query":"nike","column":"title"}}`: {2, 1},
		`{"prefix":{"query":"ni"}}`:                   {2, 0, 1},
		`{"prefix":{"query":"","column":"brand"}}`:    {0, 1, 2},
		`"nike shoes"`:                                {1},
		`brand:nike -title:nike`:                      {0},

		`{"multi_match":{"query":"nike","columns":["brand","title"],"boosts":[1,5]}}`:                               {2, 1, 0},
		`{"multi_match":{"query":"nike shoes","columns":["brand","title"],"operator":"And"}}`:                       {1},
		`{"multi_match":{"query":"nike shoes","columns":["brand","title"],"operator":"And","type":"cross_fields"}}`: {0, 1},
	})
	wantError(t, c.searchError(t, `{"phrase":{"query":"nike shoes"}}`), "column")
	wantError(t, c.searchError(t, `{"match":{"query":"nike","column":"maker"}}`), "maker")
	wantError(t, c.searchError(t, `{"boolean":{"must":[{"match":{"query":"absent"}},{"prefix":{"query":"n","column":"maker"}}]}}`), "maker")
}

func TestPhrase(t *testing.T) {
	table(nil, "red fox", "fox red", "red big fox", "red the fox", "red|fox", "red fox red fox").expect(t, finds{
		`"red fox"`:    {5, 0},
		`"red a fox"`:  {3, 4, 2},
		`"red fox"~1`:  {5, 0, 3, 4, 2},
		`"red fox"~2`:  {5, 0, 1, 3, 4, 2},
		`"the big of"`: {2},
	})
	c := table(options{"with-position": "false"}, "red fox")
	wantError(t, c.searchError(t, `{"phrase":{"query":"red fox"}}`), "position")
}

func TestBooleanAndBoost(t *testing.T) {
	const x, y, z = `{"match":{"query":"x"}}`, `{"match":{"query":"y"}}`, `{"match":{"query":"z"}}`
	table(nil, "x", "x y", "y z", "x y z", "q").expect(t, finds{
		`+x y`:    {1, 3, 0},
		`x z -y`:  {0},
		`-x`:      {2, 4},
		`+the +z`: {2, 3},

		`{"boolean":{"must":[` + x + `,{"match":{"query":"the"}}]}}`:                               {},
		`{"boolean":{"should":[` + x + `,` + y + `,` + z + `],"minimum_should_match":2}}`:          {3, 2, 1},
		`{"boolean":{"must":[` + x + `],"should":[` + y + `,` + z + `],"minimum_should_match":2}}`: {3},
		`{"boost":{"positive":` + y + `,"negative":` + x + `}}`:                                    {2, 1, 3},
		`{"boost":{"positive":` + x + `,"negative":` + x + `,"negative_boost":0}}`:                 {0, 1, 3},
	})
}

func TestPatterns(t *testing.T) {
	table(nil, "thistle", "university", "Café", "universe", "apple").expect(t, finds{
		`{"prefix":{"query":"THIS"}}`:      {0},
		`{"prefix":{"query":"universit"}}`: {1, 3}, // the rows of the stem
		`{"prefix":{"query":"apples"}}`:    {},
		`{"wildcard":{"query":"CAFÉ"}}`:    {2},
		`{"wildcard":{"query":"app?e"}}`:   {4},
		`{"wildcard":{"query":"*le"}}`:     {0, 4},
		`{"wildcard":{"query":"ap"}}`:      {},
	})
	table(options{"tokenizer": "whitespace"}, "a*b", "axb").expect(t, finds{`{"wildcard":{"query":"a\\*b"}}`: {0}})
	table(options{"tokenizer": "jieba"}, "B超检查", "检查").expect(t, finds{`{"prefix":{"query":"B超"}}`: {0}})
}

func TestOptionsAreStoredAndObeyed(t *testing.T) {
	long := strings.Repeat("x", 40)
	for _, c := range []struct {
		options options
		rows    []string
		want    finds
	}{
		{nil, []string{long, long[1:], "a\x00b\xffc"}, finds{long: {}, long[1:]: {1}, `"b c"`: {2}}},
		{options{"max-token-length": "41"}, []string{long}, finds{long: {0}}},
		{options{"Full-Text.Tokenizer": "whitespace"}, []string{"c++", "c"}, finds{"c++": {0}}},
		{options{"tantivy.tokenizer": "raw"}, []string{"New York", "York"}, finds{`"new york"`: {0}, "new": {}}},
		{options{"tokenizer": "ngram", "ngram.min-gram": "2", "ngram.prefix-only": "true"}, []string{"lake", "slate", "l"}, finds{"la": {0}}},
		{options{"tokenizer": "jieba"}, []string{"中华人民共和国"}, finds{"人民": {0}}},
		{options{"tokenizer": "jieba", "jieba.search-mode": "false"}, []string{"中华人民共和国"}, finds{"人民": {}}},
		{options{"lower-case": "false"}, []string{"Lake", "lake"}, finds{"Lake": {0}}},
		{options{"stem": "false"}, []string{"lakes", "lake"}, finds{"lakes": {0}}},
		{options{"language": "fr"}, []string{"chevaux", "les"}, finds{"cheval": {0}, "les": {}}},
		{options{"remove-stop-words": "false"}, []string{"to be"}, finds{`"to be"`: {0}}},
		{options{"stop-words": "Lake;tarn"}, []string{"lake pond"}, finds{"lake": {}, "pond": {0}}},
		{options{"ascii-folding": "false"}, []string{"café", "cafe"}, finds{"café": {0}}},
		{options{"bm25.b": "0"}, []string{"x y z", "x"}, finds{"x": {0, 1}}},
		{options{"columns": "a;b", "fields.b.stem": "false"}, []string{"a=lakes", "b=lakes"}, finds{"lake": {0}}},
	} {
		table(c.options, c.rows...).expect(t, c.want)
	}
}

func TestScoreFollowsTheFormula(t *testing.T) {
	// The first row has 59 tokens, which count as 56. The last has none, but counts in N.
	c := table(nil, "x x "+strings.Repeat("y ", 57), "y", "")
	want := 3 * math.Log(1+2.5/1.5) * 2.2 * 2 / (2 + 1.2*(0.25+0.75*56/20))
	hits := must(c.Search(t.Context(), &query.Match{Text: "x", Boost: 3}, engine.SearchOptions{}))
	if len(hits) != 1 || !oracle.Close(hits[0].Score, float32(want)) {
		t.Errorf("got %v, want a score of %v", hits, want)
	}
	// "willing" is kept but not counted, so the average length is 0.
	table(nil, "willing").expect(t, finds{"willing": {0}})
}

func TestSearchOptions(t *testing.T) {
	c, q := table(nil, slices.Repeat([]string{"x", "x y"}, 6)...), query.AnyWord("", "x")
	all := ranking(t, c, c.oracle, q)
	var portable roaring64.Bitmap
	must(portable.ReadFrom(bytes.NewReader(must(roaring64.BitmapOf(1, 2, 1<<40).ToBytes()))))
	for name, test := range map[string]struct {
		opts engine.SearchOptions
		want []engine.Hit
	}{
		"ten by default":         {engine.SearchOptions{}, all[:10]},
		"an empty filter":        {engine.SearchOptions{PreFilter: roaring64.New()}, nil},
		"filter, then deletions": {engine.SearchOptions{PreFilter: &portable, Deleted: roaring64.BitmapOf(2)}, all[6:7]},
		"min_score is exclusive": {engine.SearchOptions{MinScore: &all[6].Score}, all[:6]},
		"negative min_score":     {engine.SearchOptions{MinScore: new(float32(-1))}, all[:10]},
		"after every score":      {engine.SearchOptions{After: &engine.Hit{Score: -1}}, nil},
		"after a deleted row":    {engine.SearchOptions{After: &all[8], Deleted: roaring64.BitmapOf(uint64(all[8].RowID))}, all[9:]},
	} {
		if got := must(c.Search(t.Context(), q, test.opts)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
	unscored := must(c.Search(t.Context(), q, engine.SearchOptions{OmitScores: true}))
	if !slices.EqualFunc(unscored, all[:10], func(got, want engine.Hit) bool { return got == engine.Hit{RowID: want.RowID} }) {
		t.Errorf("without scores, got %v", unscored)
	}
}

func TestBadSearchIsRefused(t *testing.T) {
	c := table(nil, "x")
	_, err := c.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{Limit: -1})
	wantError(t, err, "limit")
	_, err = c.Search(t.Context(), nil, engine.SearchOptions{})
	wantError(t, err, "missing")
	_, err = c.Count(t.Context(), &query.Boolean{}, engine.SearchOptions{})
	wantError(t, err, "must or should")
	wantError(t, c.searchError(t, `{"match":{"query":"x x","boost":3e38}}`), "overflow")
	wantError(t, c.searchError(t, show(query.AnyWord("", strings.Repeat("x ", 1<<18+1)))), "262144 tokens")
	_, err = c.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{MinScore: new(float32(math.NaN()))})
	wantError(t, err, "not a number")
}

func TestQueriesAtTheLimits(t *testing.T) {
	t.Parallel()
	c := table(nil, "x y", "y", "z")
	var deep query.Query = query.AnyWord("", "x")
	for i := range query.MaxDepth - 1 {
		if clauses := []query.Query{deep, query.AnyWord("", "y")}; i%2 == 0 {
			deep = &query.Boolean{Should: clauses}
		} else {
			deep = &query.Boolean{Must: clauses}
		}
	}
	for name, q := range map[string]query.Query{
		"deep":        deep,
		"wide":        &query.Boolean{Should: slices.Repeat([]query.Query{query.AnyWord("", "y")}, query.MaxClauses)},
		"long":        query.AnyWord("", strings.Repeat("y ", query.MaxClauses)),
		"many stars":  &query.Boolean{Should: []query.Query{query.AnyWord("", "y"), query.FitsPattern("", strings.Repeat("*a", 10_000))}},
		"long phrase": &query.Boolean{Should: []query.Query{query.AnyWord("", "y"), &query.Phrase{Text: strings.Repeat("x y ", 5000), Slop: 9}}},
		"huge boost":  &query.Match{Text: "x y", Boost: 1e20},
		"tiny boost":  &query.Match{Text: "x y", Boost: math.SmallestNonzeroFloat32},
	} {
		hits, err := c.Search(t.Context(), q, engine.SearchOptions{})
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(idsOf(hits))), []int64{0, 1}) {
			t.Errorf("%s: got %v, %v", name, hits, err)
		}
	}
}
