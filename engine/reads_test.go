package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

var errInjected = errors.New("injected fault")

// store is a distant source that counts its requests.
type store struct {
	data            []byte
	exact           bool          // a read past the end fails
	latency         time.Duration // of a synctest bubble's clock
	failAt          int64         // the number of the request that fails, from 1
	requests, bytes atomic.Int64
}

func (s *store) ReadAt(p []byte, offset int64) (int, error) {
	return s.ReadAtContext(context.Background(), p, offset)
}

func (s *store) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if s.requests.Add(1) == s.failAt {
		clear(p)
		return len(p) / 2, errInjected
	}
	if s.exact && offset+int64(len(p)) > int64(len(s.data)) {
		return 0, errors.New("read past the end")
	}
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(s.latency):
	}
	n, err := bytes.NewReader(s.data).ReadAt(p, offset)
	s.bytes.Add(int64(n))
	return n, err
}

func exactly(opts engine.ReaderOptions) engine.ReaderOptions {
	opts.ExactReads = true
	return opts
}

// shard has the size of one of Paimon's, and a vocabulary that needs a partitioned dictionary.
var shard = sync.OnceValue(func() []byte {
	return build(engine.WriterOptions{Store: []string{"text"}}, zipfRows(rand.New(rand.NewPCG(2, 2)), trials(100_000), 30, 200_000))
})

// coldRounds opens a source, uses it, and returns how many requests followed one another.
func coldRounds(t *testing.T, s *store, use func(*engine.Reader)) (rounds int) {
	synctest.Test(t, func(t *testing.T) {
		opts, start := cold(), time.Now()
		opts.ExactReads, s.latency = s.exact, time.Second
		r := must(engine.Open(t.Context(), s, opts))
		use(r)
		rounds = int(time.Since(start) / s.latency)
		if stats := r.Stats(); stats.Rounds != int64(rounds) || stats.Reads != s.requests.Load() || stats.Bytes != s.bytes.Load() {
			t.Errorf("reported %+v, but made %d requests for %d bytes in %d rounds", stats, s.requests.Load(), s.bytes.Load(), rounds)
		}
	})
	return rounds
}

func TestColdSearchTakesFewRounds(t *testing.T) {
	t.Parallel()
	var many []string
	for i := range 40 {
		many = append(many, fmt.Sprint("w", i*i*i))
	}
	sparse := zipfRows(seeded(t), trials(100_000), 3, 5000)
	for i := range sparse {
		sparse[i].ID *= int64(i)
	}
	for name, c := range map[string]struct {
		data   []byte
		q      query.Query
		rows   bool
		rounds int
	}{
		"one word":    {shard(), query.AnyWord("", "w0"), false, 3},
		"and":         {shard(), query.AllWords("", "w1 w20 w500"), false, 3},
		"many words":  {shard(), query.AnyWord("", strings.Join(many, " ")), false, 3},
		"nested":      {shard(), query.ParseLenient("+(w1 w700) +(w9 OR w88 AND w2) -w5", open(shard())), false, 3},
		"phrase":      {shard(), query.ExactPhrase("", "w0 w1 w20"), false, 4},
		"prefix":      {shard(), query.StartsWith("", "w12"), false, 4},
		"wildcard":    {shard(), query.FitsPattern("", "*777"), false, 4},
		"fuzzy":       {shard(), &query.Match{Text: "w1234 w987", Fuzziness: 1}, false, 4},
		"stored rows": {shard(), query.AnyWord("", "w20 w500"), true, 4},
		"sparse ids":  {build(engine.WriterOptions{}, sparse), query.AnyWord("", "w20 w500"), false, 4},
	} {
		for extra, exact := range []bool{false, true} {
			rounds := coldRounds(t, &store{data: c.data, exact: exact}, func(r *engine.Reader) {
				hits := must(r.Search(context.Background(), c.q, engine.SearchOptions{PrefetchRows: c.rows}))
				if len(hits) == 0 {
					t.Errorf("%s: no hits", name)
				} else if c.rows {
					must(r.Rows(context.Background(), idsOf(hits)...))
				}
			})
			if rounds > c.rounds+extra {
				t.Errorf("%s, exact reads %v: %d rounds, want at most %d", name, exact, rounds, c.rounds+extra)
			}
		}
	}
}

func TestTwoWordsDownloadLittle(t *testing.T) {
	t.Parallel()
	const searches = 50
	zipf := rand.NewZipf(seeded(t), 1.1, 1, 50_000)
	for _, s := range []*store{{data: shard()}, {data: shard(), exact: true}} {
		for range searches {
			q, opts := query.AnyWord("", fmt.Sprint("w", zipf.Uint64(), " w", zipf.Uint64())), cold()
			opts.ExactReads = s.exact
			must(must(engine.Open(t.Context(), s, opts)).Search(t.Context(), q, engine.SearchOptions{}))
		}
		if requests, size := s.requests.Load(), s.bytes.Load(); requests > 6*searches || size > 250_000*searches {
			t.Errorf("exact reads %v: %d searches made %d requests for %d bytes", s.exact, searches, requests, size)
		}
	}
}

func TestExactReadsBringTheLengthsWithTheHeadOnlyOnce(t *testing.T) {
	data, opts := table(nil, "a lake", "a tarn").data, exactly(cold())
	sections := open(data).Info().Sections
	for _, last := range []archive.Section{sections[1], sections[0]} {
		r := must(engine.Open(t.Context(), &store{data: data, exact: true}, opts))
		if stats := r.Stats(); stats.Reads != 2 || stats.Bytes != last.Offset+last.Size {
			t.Errorf("%+v, want two reads to the end of %+v", stats, last)
		}
	}
}

func TestSelectivePhraseReadsFewPositions(t *testing.T) {
	if testing.Short() {
		t.Skip("the short shard's positions fit in a few pages")
	}
	t.Parallel()
	read := func(text string) int64 {
		r := open(shard())
		must(r.Search(t.Context(), query.AllWords("", text), engine.SearchOptions{Limit: 1 << 20}))
		before := r.Stats().Bytes
		must(r.Count(t.Context(), query.ExactPhrase("", text), engine.SearchOptions{}))
		return r.Stats().Bytes - before
	}
	if few, all := read("w0 w60000"), read("w0 w0"); few > all/2 {
		t.Errorf("a rare phrase read %d bytes of positions, of about %d", few, all)
	}
}

func TestCacheServesLaterReaders(t *testing.T) {
	t.Parallel()
	s, opts, q := &store{data: shard()}, cold(), query.ExactPhrase("", "w0 w9")
	want := must(must(engine.Open(t.Context(), s, opts)).Search(t.Context(), q, engine.SearchOptions{}))
	again := must(engine.Open(t.Context(), s, opts))
	opened := s.requests.Load()
	got := must(again.Search(t.Context(), q, engine.SearchOptions{}))
	if stats := again.Stats(); !slices.Equal(got, want) || s.requests.Load() != opened || stats.CacheHits == 0 {
		t.Errorf("got %v with %+v, want %v with no reads", got, stats, want)
	}
}

func TestCacheNeverServesAReplacedArchive(t *testing.T) {
	opts := cold()
	for want, texts := range [][]string{{"x", "y"}, {"y", "x"}} {
		r := must(engine.Open(t.Context(), bytes.NewReader(table(nil, texts...).data), opts))
		if hits := must(r.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{})); hits[0].RowID != int64(want) {
			t.Errorf("%q: got %v", texts, hits)
		}
	}
}

func TestPrewarmedSearchTakesOneRound(t *testing.T) {
	t.Parallel()
	r := must(engine.Open(t.Context(), &store{data: shard()}, cold()))
	check(r.Prewarm(t.Context()))
	before := r.Stats().Rounds
	must(r.Search(t.Context(), query.AnyWord("", "w1 w70 w900"), engine.SearchOptions{}))
	if rounds := r.Stats().Rounds - before; rounds > 1 {
		t.Errorf("%d rounds", rounds)
	}
}

func TestCacheKeepsToItsSize(t *testing.T) {
	t.Parallel()
	cache := archive.NewCache(300 << 10)
	r := must(engine.Open(t.Context(), bytes.NewReader(shard()), engine.ReaderOptions{Cache: cache}))
	must(r.Search(t.Context(), query.FitsPattern("", "*1"), engine.SearchOptions{}))
	if size := cache.Size(); size == 0 || size > 300<<10 {
		t.Errorf("the cache holds %d bytes", size)
	}
}

func TestSearchesShareFetchesAndSurviveEachOther(t *testing.T) {
	t.Parallel()
	q, alone := query.AnyWord("", "w1 w40"), &store{data: shard()}
	want := must(must(engine.Open(t.Context(), alone, cold())).Search(t.Context(), q, engine.SearchOptions{}))
	for _, cancelFirst := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s := &store{data: shard(), latency: time.Second}
			r := must(engine.Open(t.Context(), s, cold()))
			first, cancel := context.WithCancel(t.Context())
			defer cancel()
			var group sync.WaitGroup
			group.Go(func() {
				if _, err := r.Search(first, q, engine.SearchOptions{}); errors.Is(err, context.Canceled) != cancelFirst {
					t.Errorf("the first search gave %v", err)
				}
			})
			synctest.Wait()
			for range 8 {
				group.Go(func() {
					if got, err := r.Search(t.Context(), q, engine.SearchOptions{}); err != nil || !slices.Equal(got, want) {
						t.Errorf("got %v, %v, want %v", got, err, want)
					}
				})
			}
			synctest.Wait()
			if cancelFirst {
				cancel()
			}
			group.Wait()
			if !cancelFirst && s.requests.Load() > alone.requests.Load() {
				t.Errorf("nine searches made %d requests, and one makes %d", s.requests.Load(), alone.requests.Load())
			}
		})
	}
}

func TestWarmSearchStopsPartWay(t *testing.T) {
	t.Parallel()
	c, q := large(), &query.Phrase{Text: "w0 w1", Slop: 3}
	var whole, part engine.Work
	must(c.Search(t.Context(), q, engine.SearchOptions{Limit: len(c.rows), Work: &whole}))
	hits, err := c.Search(expiringAfter(t.Context(), 2), q, engine.SearchOptions{Limit: len(c.rows), Work: &part})
	if !errors.Is(err, context.Canceled) || len(hits) > 0 || part.RowsScored >= whole.RowsScored {
		t.Errorf("got %d hits and %v after %+v; the whole search is %+v", len(hits), err, part, whole)
	}
}
