package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

const containerRows = 1 << 16

// zipfRows makes rows of the words w0, w1 and so on, each rarer than the one before.
// Every tenth word changes its rank from container to container, so that one list
// mixes their kinds.
func zipfRows(random *rand.Rand, count, meanWords, vocabulary int) []oracle.Row {
	words := make([]string, vocabulary)
	for i := range words {
		words[i] = fmt.Sprint("w", i)
	}
	zipf := rand.NewZipf(random, 1.1, 1, uint64(vocabulary-1))
	rows := make([]oracle.Row, count)
	for i := range rows {
		text := make([]string, 1+int(random.ExpFloat64()*float64(meanWords)))
		for j := range text {
			rank := int(zipf.Uint64())
			if rank%10 == 3 {
				rank = (rank + i/containerRows%3*(vocabulary-100)) % vocabulary
			}
			text[j] = words[rank]
		}
		if i%containerRows == 0 || i%containerRows == containerRows-1 {
			text = append(text, "edge")
		}
		rows[i] = oracle.Row{ID: int64(i), Values: []oracle.Value{{Field: "text", Text: strings.Join(text, " ")}}}
	}
	return rows
}

// large has lists of every density, from a few rows in a container to most of them.
var large = sync.OnceValue(func() *corpus {
	rows := 300_000
	if testing.Short() {
		rows = containerRows + 5000
	}
	return newCorpus(nil, zipfRows(rand.New(rand.NewPCG(1, 1)), rows, 5, 3000))
})

func TestLargeCorpusEqualsBruteForce(t *testing.T) {
	t.Parallel()
	c := large()
	check(c.Verify(t.Context()))
	checkTerms(t, c.Reader, c.oracle)
	checkRandomQueries(t, c, c.oracle, 50)
}

func TestEveryPairOfDensitiesEqualsBruteForce(t *testing.T) {
	t.Parallel()
	c, random := large(), seeded(t)
	sets := []*roaring64.Bitmap{everyNth(c, 2), everyNth(c, 50), everyNth(c, 5000)}
	words := []string{"w0", "w3", "w12", "w300", "w2900", "edge"}
	for i, first := range words {
		for _, second := range words[i:] {
			text := first + " " + second
			for _, q := range []query.Query{query.AllWords("", text), query.AnyWord("", text), query.ExactPhrase("", text)} {
				all := ranking(t, c, c.oracle, q)
				checkOptions(t, c, q, all, randomOptions(random, sets, all))
			}
		}
	}
}

func TestIDsWithGapsAcrossContainers(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"thinning", "very sparse"} {
		t.Run(layout, func(t *testing.T) {
			random := seeded(t)
			rows := zipfRows(random, trials(containerRows+5000), 3, 500)
			for i, id := range oracle.RandomIDs(random, layout, len(rows)) {
				rows[i].ID = id
			}
			c := newCorpus(nil, rows)
			check(c.Verify(t.Context()))
			checkRandomQueries(t, c, c.oracle, 25)
		})
	}
}

// Keys and paths share long prefixes, and a pattern may fit thousands of them.
func TestManyLongTerms(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	stems := []string{"", "pond/", "mountain/lake/", "mountain/lake/\x00", strings.Repeat("mountain/lake/", 12)}
	shape := oracle.Shape{Fields: []string{"text"}, Separator: " ", MaxWords: 80}
	for i := range 9000 {
		shape.Words = append(shape.Words, fmt.Sprint(stems[random.IntN(len(stems))], i))
	}
	rows := oracle.RandomRows(random, oracle.RandomIDs(random, "contiguous", trials(8000)), shape)
	c := newCorpus(options{"tokenizer": "whitespace", "max-token-length": "999"}, rows)
	check(c.Verify(t.Context()))
	checkTerms(t, c.Reader, c.oracle)
	for _, pattern := range []string{"*", "m*", "*e/1*", "*7", "pond/??"} {
		q := query.FitsPattern("", pattern)
		checkOptions(t, c, q, ranking(t, c, c.oracle, q), engine.SearchOptions{Limit: 10, Deleted: everyNth(c, 3)})
	}
}

func everyNth(c *corpus, n int) *roaring64.Bitmap {
	set := roaring64.New()
	for i := 0; i < len(c.rows); i += n {
		set.Add(uint64(c.rows[i].ID))
	}
	return set
}

// A required clause that scores 0 changes no score, but leads if it is the rarer.
func TestScoresAreTheSameWhicheverClauseLeads(t *testing.T) {
	t.Parallel()
	c, random := large(), seeded(t)
	for range trials(40) {
		q := c.oracle.RandomQuery(random, 3)
		for _, word := range []string{"w1", "w40", "w2000"} {
			leader := query.AnyWord("", word)
			rows := must(c.Matches(t.Context(), leader, engine.SearchOptions{}))
			led := &query.Boolean{Must: []query.Query{q, &query.Boost{Positive: leader, Negative: leader, NegativeBoost: new(float32)}}}
			want := must(c.Search(t.Context(), q, engine.SearchOptions{Limit: 100, PreFilter: rows}))
			if got := must(c.Search(t.Context(), led, engine.SearchOptions{Limit: 100})); !slices.Equal(got, want) {
				t.Fatalf("%s:\n got %v\nwant %v", show(led), got, want)
			}
		}
	}
}

func TestHugeFrequenciesAndPositions(t *testing.T) {
	t.Parallel()
	var texts []string
	for _, n := range []int{1, 15, 16, 255, 256, 257, 16_384, 65_535, 65_537, trials(1_100_000)} {
		texts = append(texts, strings.Repeat("x ", n)+"y z", "y "+strings.Repeat("the ", n)+"x z x")
		texts = append(texts, slices.Repeat([]string{"x y", "z x x", "y"}, 30)...)
	}
	c := table(nil, texts...)
	check(c.Verify(t.Context()))
	for _, text := range []string{"x", "x y", "x x", "x x y z", "y x", "z x"} {
		for _, q := range []query.Query{query.AllWords("", text), &query.Phrase{Text: text}, &query.Phrase{Text: text, Slop: 2}} {
			checkOptions(t, c, q, ranking(t, c, c.oracle, q), engine.SearchOptions{Limit: 3})
		}
	}
	ranking(t, c, c.oracle, &query.Phrase{Text: "y z", Slop: 1<<31 - 1})
}

// Dropped words cost little to index, and push positions past 2^25.
func TestPhraseFarIntoARow(t *testing.T) {
	if testing.Short() {
		t.Skip("the row has 70 MB")
	}
	t.Parallel()
	w := must(engine.NewWriter(engine.WriterOptions{}))
	for range 100 {
		check(w.Append("y x"))
	}
	check(w.Append("x " + strings.Repeat("a ", 1<<25) + "x y"))
	r := open(written(w))
	check(r.Verify(t.Context()))
	for q, want := range map[query.Phrase]int64{{Text: "x y"}: 1, {Text: "x x", Slop: 1<<25 - 1}: 0, {Text: "x x", Slop: 1 << 25}: 1} {
		if got := must(r.Count(t.Context(), &q, engine.SearchOptions{})); got != want {
			t.Errorf("%+v: %d rows, want %d", q, got, want)
		}
	}
}

func TestBlocksAreSkipped(t *testing.T) {
	t.Parallel()
	c := large()
	for _, text := range []string{"w1", "w0 w1 w50", "+w0 +w2^4", "(w0 AND w1) (w2 w90)^2 -w7"} {
		q := query.ParseLenient(text, c)
		var unpruned engine.Work
		high := must(c.Search(t.Context(), q, engine.SearchOptions{Limit: len(c.rows), Work: &unpruned}))[20].Score
		for condition, opts := range map[string]engine.SearchOptions{
			"alone":     {},
			"filter":    {PreFilter: everyNth(c, 2)},
			"deletions": {Deleted: everyNth(c, 3)},
			"min_score": {Limit: len(c.rows), MinScore: &high},
		} {
			opts.Work = new(engine.Work)
			must(c.Search(t.Context(), q, opts))
			if opts.Work.BlocksSkipped == 0 || opts.Work.RowsScored >= unpruned.RowsScored {
				t.Errorf("%s, %s: %+v, and with no limit %+v", text, condition, *opts.Work, unpruned)
			}
		}
	}
}

func TestRareFilterLeads(t *testing.T) {
	t.Parallel()
	c := large()
	opts := engine.SearchOptions{Limit: len(c.rows), PreFilter: everyNth(c, 1000), Work: new(engine.Work)}
	hits := must(c.Search(t.Context(), query.AnyWord("", "w0"), opts))
	if allowed := int64(opts.PreFilter.GetCardinality()); len(hits) == 0 || opts.Work.RowsScored > allowed {
		t.Errorf("%d hits took %+v, with %d rows allowed", len(hits), *opts.Work, allowed)
	}
}

func TestResultsDoNotDependOnCacheOrSource(t *testing.T) {
	t.Parallel()
	c, random := large(), seeded(t)
	warm := open(c.data)
	check(warm.Prewarm(t.Context()))
	readers := map[string]*engine.Reader{
		"no cache":    openWithCache(c.data, 0),
		"small cache": openWithCache(c.data, 200<<10),
		"prewarmed":   warm,
		"distant":     must(engine.Open(t.Context(), &store{data: c.data}, cold())),
		"exact reads": must(engine.Open(t.Context(), &store{data: c.data, exact: true}, exactly(cold()))),
	}
	for range trials(24) {
		q, opts := c.oracle.RandomQuery(random, 3), engine.SearchOptions{Limit: 50}
		want := must(c.Search(t.Context(), q, opts))
		for name, r := range readers {
			if got, err := r.Search(t.Context(), q, opts); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s, %s:\n got %v, %v\nwant %v", name, show(q), got, err, want)
			}
		}
	}
}
