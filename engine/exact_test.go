package engine_test

import (
	"fmt"
	"maps"
	"math"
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

// ranking returns all the hits of q, once brute force has agreed with them.
func ranking(t *testing.T, s searcher, index *oracle.Index, q query.Query) []engine.Hit {
	t.Helper()
	hits, err := s.Search(t.Context(), q, engine.SearchOptions{Limit: math.MaxInt})
	if err == nil {
		err = oracle.Compare(hits, must(index.Rank(q)), math.MaxInt)
	}
	if err != nil {
		t.Fatalf("%s: %v", show(q), err)
	}
	return hits
}

// checkOptions holds a search, a count and the matches to what opts leave of the whole
// ranking. Scores have to be the same to the bit.
func checkOptions(t *testing.T, s searcher, q query.Query, all []engine.Hit, opts engine.SearchOptions) {
	t.Helper()
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s with %s:\n%s", show(q), describe(opts), fmt.Sprintf(format, args...))
	}
	left := oracle.Select(all, opts.PreFilter, opts.Deleted, opts.MinScore)
	want := left
	if opts.After != nil {
		want = left[slices.Index(left, *opts.After)+1:]
	}
	want = want[:min(opts.Limit, len(want))]
	if got, err := s.Search(t.Context(), q, opts); err != nil || !slices.Equal(got, want) {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		fail("from hit %d, got %v, %v, want %v", same, got[same:min(same+5, len(got))], err, want[same:min(same+5, len(want))])
	}

	opts.After = nil
	if got, err := s.Count(t.Context(), q, opts); err != nil || got != int64(len(left)) {
		fail("counted %d, %v, want %d", got, err, len(left))
	}
	matches, err := s.Matches(t.Context(), q, opts)
	if err != nil {
		fail("matches: %v", err)
	}
	missing := slices.IndexFunc(left, func(hit engine.Hit) bool { return !matches.Contains(uint64(hit.RowID)) })
	if missing >= 0 || matches.GetCardinality() != uint64(len(left)) {
		fail("%d matches, want %d; the first missing is at rank %d", matches.GetCardinality(), len(left), missing)
	}
}

func describe(opts engine.SearchOptions) string {
	text := fmt.Sprintf("limit %d, after %v", opts.Limit, opts.After)
	if opts.PreFilter != nil {
		text += fmt.Sprintf(", %d allowed", opts.PreFilter.GetCardinality())
	}
	if opts.Deleted != nil {
		text += fmt.Sprintf(", %d deleted", opts.Deleted.GetCardinality())
	}
	if opts.MinScore != nil {
		text += fmt.Sprint(", scores above ", *opts.MinScore)
	}
	return text
}

// randomOptions draws the least score and the cursor from the ranking, where they meet ties.
func randomOptions(random *rand.Rand, sets []*roaring64.Bitmap, all []engine.Hit) engine.SearchOptions {
	opts := engine.SearchOptions{Limit: []int{1, 3, 10, 10, 100, 1000}[random.IntN(6)]}
	if random.IntN(2) == 0 {
		opts.PreFilter = sets[random.IntN(len(sets))]
	}
	if random.IntN(3) == 0 {
		opts.Deleted = sets[random.IntN(len(sets))]
	}
	if len(all) > 0 && random.IntN(4) == 0 {
		score := all[random.IntN(1+random.IntN(len(all)))].Score
		opts.MinScore = new([]float32{score, math.Nextafter32(score, -1)}[random.IntN(2)])
	}
	if random.IntN(4) == 0 {
		if left := oracle.Select(all, opts.PreFilter, opts.Deleted, opts.MinScore); len(left) > 0 {
			opts.After = &left[random.IntN(1+random.IntN(len(left)))]
		}
	}
	return opts
}

// checkRandomQueries holds s to brute force on random trees, each under several options.
func checkRandomQueries(t *testing.T, s searcher, index *oracle.Index, queries int) {
	t.Helper()
	random := seeded(t)
	sets := make([]*roaring64.Bitmap, 16)
	for i := range sets {
		sets[i] = index.RandomSet(random)
	}
	for range trials(queries) {
		q := index.RandomQuery(random, 1+random.IntN(4))
		all := ranking(t, s, index, q)
		checkOptions(t, s, q, all, engine.SearchOptions{Limit: 10})
		for range 3 {
			checkOptions(t, s, q, all, randomOptions(random, sets, all))
		}
	}
}

func TestEveryIDLayoutEqualsBruteForce(t *testing.T) {
	t.Parallel()
	for _, layout := range oracle.IDLayouts {
		for _, rows := range []int{1, 40, 3000} {
			t.Run(fmt.Sprint(layout, "/", rows), func(t *testing.T) {
				c := articles(seeded(t), layout, rows)
				check(c.Verify(t.Context()))
				checkRandomQueries(t, c, c.oracle, 60)
			})
		}
	}
}

func TestEveryAnalyzerEqualsBruteForce(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		"stem=true",
		"stem=false remove-stop-words=false",
		"lower-case=false ascii-folding=false",
		"tokenizer=whitespace max-token-length=7",
		"tokenizer=raw",
		"tokenizer=ngram",
		"tokenizer=ngram ngram.min-gram=1 ngram.max-gram=4",
		"tokenizer=ngram ngram.min-gram=2 ngram.max-gram=9 ngram.prefix-only=true",
		"tokenizer=jieba",
		"tokenizer=jieba jieba.ordinal-position=false",
		"tokenizer=jieba jieba.search-mode=false jieba.user-words=数据湖",
		"language=german stop-words=lake;data",
		"with-position=false",
		"bm25.k1=0",
		"bm25.k1=3 bm25.b=1",
		"bm25.b=0",
		"text-fields=a,b,c fields.a.tokenizer=ngram fields.b.stem=false fields.c.with-position=false",
	} {
		t.Run(settings, func(t *testing.T) {
			o := options{}
			for setting := range strings.FieldsSeq(settings) {
				key, value, _ := strings.Cut(setting, "=")
				o[key] = value
			}
			shape := oracle.Shape{Fields: must(oracle.New(o, nil)).Fields(), Words: oracle.English, Separator: " ", MaxWords: 60}
			switch o["tokenizer"] {
			case "jieba":
				shape.Words, shape.Separator = oracle.Chinese, ""
			case "raw", "ngram":
				shape.MaxWords = 4
			}
			random := seeded(t)
			c := newCorpus(o, oracle.RandomRows(random, oracle.RandomIDs(random, "contiguous", 700), shape))
			check(c.Verify(t.Context()))
			checkTerms(t, c.Reader, c.oracle)
			checkRandomQueries(t, c, c.oracle, 100)
		})
	}
}

func checkTerms(t *testing.T, r *engine.Reader, index *oracle.Index) {
	t.Helper()
	for i, field := range index.Fields() {
		got, last := map[string]int{}, ""
		check(r.Terms(t.Context(), field, func(term string, rows int64) bool {
			if term <= last {
				t.Errorf("%s: term %q follows %q", field, term, last)
			}
			got[term], last = int(rows), term
			return true
		}))
		if want := index.Terms(i); !maps.Equal(got, want) || r.Info().Fields[i].Terms != int64(len(want)) {
			t.Errorf("%s: got terms %v, want %v", field, got, want)
		}
	}
}

func TestPagesLoseAndRepeatNothingAmongTies(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	shape := oracle.Shape{Fields: []string{"text"}, Words: []string{"x", "y", "z"}, Separator: " ", MaxWords: 3}
	c := newCorpus(nil, oracle.RandomRows(random, oracle.RandomIDs(random, "shuffled", 2000), shape))
	for range trials(40) {
		q := c.oracle.RandomQuery(random, 2)
		all := ranking(t, c, c.oracle, q)
		var paged []engine.Hit
		opts := engine.SearchOptions{Limit: 20 + random.IntN(200)}
		for len(paged) <= len(all) {
			page := must(c.Search(t.Context(), q, opts))
			if len(page) == 0 {
				break
			}
			paged, opts.After = append(paged, page...), &page[len(page)-1]
		}
		if !slices.Equal(paged, all) {
			t.Fatalf("%s: pages of %d give %d hits that differ from the %d of one search", show(q), opts.Limit, len(paged), len(all))
		}
	}
}

func TestSearchesMayRunTogether(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	c := articles(random, "null gaps", 5000)
	shared := openWithCache(c.data, 32<<10)
	var group sync.WaitGroup
	for range 40 {
		q, opts := c.oracle.RandomQuery(random, 3), engine.SearchOptions{Deleted: c.oracle.RandomSet(random)}
		want := must(c.Search(t.Context(), q, opts))
		for range 4 {
			group.Go(func() {
				if got, err := shared.Search(t.Context(), q, opts); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s: got %v, %v, want %v", show(q), got, err, want)
				}
			})
		}
	}
	group.Wait()
}
