package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// folder holds a corpus cut into shards, and counts the files that are open.
type folder struct {
	shards  []engine.Shard
	parts   [][]oracle.Row
	latency time.Duration

	mutex          sync.Mutex
	opened         []string
	open, mostOpen int
}

type file struct {
	*store
	folder *folder
}

func (f file) Close() error {
	f.folder.mutex.Lock()
	defer f.folder.mutex.Unlock()
	f.folder.open--
	return nil
}

// split needs rows in the order of their ids. Every other shard numbers its own from 0.
func split(c *corpus, rowsPerShard int) *folder {
	f := &folder{parts: slices.Collect(slices.Chunk(c.rows, rowsPerShard))}
	for i, part := range f.parts {
		s := engine.Shard{Name: fmt.Sprint("part-", i), First: part[0].ID, Last: part[len(part)-1].ID}
		s.Offset = s.First * int64(i%2)
		data := build(c.options, renumbered(part, s.Offset))
		s.Open = func(context.Context) (io.ReaderAt, error) {
			f.mutex.Lock()
			defer f.mutex.Unlock()
			f.opened, f.open, f.mostOpen = append(f.opened, s.Name), f.open+1, max(f.mostOpen, f.open+1)
			return file{&store{data: data, latency: f.latency}, f}, nil
		}
		f.shards = append(f.shards, s)
	}
	return f
}

func (f *folder) search(opts engine.ShardOptions) *engine.Shards {
	opts.Cache = archive.NewCache(1 << 28)
	return must(engine.NewShards(f.shards, opts))
}

func byRank(a, b engine.Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.RowID, b.RowID))
}

func TestSharedStatisticsEqualOneArchive(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"contiguous", "very sparse", "up to the largest"} {
		t.Run(layout, func(t *testing.T) {
			random := seeded(t)
			c := articles(random, layout, 1005)
			s := split(c, 200).search(engine.ShardOptions{SharedStatistics: true})
			checkRandomQueries(t, s, c.oracle, 60)
			checkRows(t, s, slices.Concat(c.rows[900:], c.rows[:300]))
			for range trials(100) {
				q := c.oracle.RandomQuery(random, 2)
				want := must(c.Search(t.Context(), q, engine.SearchOptions{}))
				if got := must(s.Search(t.Context(), q, engine.SearchOptions{})); !slices.Equal(got, want) {
					t.Fatalf("%s:\n got %v\nwant %v", show(q), got, want)
				}
				if len(want) > 0 && must(s.Explain(t.Context(), q, want[0].RowID)).Score != want[0].Score {
					t.Fatalf("%s: %v is explained with another score", show(q), want[0])
				}
			}
		})
	}
}

// A shard's stored bounds were made for its own average length, which is far from the shared one.
func TestSharedStatisticsPruneExactly(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	rows := slices.Concat(zipfRows(random, 4000, 2, 300), renumbered(zipfRows(random, 4000, 40, 300), -4000))
	c := newCorpus(nil, rows)
	checkRandomQueries(t, split(c, 4000).search(engine.ShardOptions{SharedStatistics: true}), c.oracle, 80)
}

func TestSharedStatisticsChooseExpansionsAcrossShards(t *testing.T) {
	c := table(nil, "bake", "bake", "make", "cake", "cake", "make", "fake", "fake", "make")
	s := split(c, 3).search(engine.ShardOptions{SharedStatistics: true})
	q := &query.Match{Text: "take", Fuzziness: 1, MaxExpansions: 1}
	if got := idsOf(ranking(t, s, c.oracle, q)); !slices.Equal(got, []int64{2, 5, 8}) {
		t.Errorf("got %v", got)
	}
	if spans := must(s.Highlighter(t.Context(), q)).Spans("text", "bake make"); len(spans) != 1 || spans[0].Start != 5 {
		t.Errorf("marked %v", spans)
	}
}

func TestHighlighterKnowsEveryShardsExpansions(t *testing.T) {
	s := split(table(nil, "bake", "make"), 1).search(engine.ShardOptions{})
	h := must(s.Highlighter(t.Context(), &query.Match{Text: "take", Fuzziness: 1}))
	if spans := h.Spans("text", "bake or make"); len(spans) != 2 {
		t.Errorf("marked %v", spans)
	}
}

func TestNativeScoresAreEachShardsOwn(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	c := articles(random, "null gaps", 1500)
	f := split(c, 400)
	var alone []*corpus
	for _, part := range f.parts {
		alone = append(alone, newCorpus(c.options.Options, part))
	}
	s, sets := f.search(engine.ShardOptions{}), []*roaring64.Bitmap{everyNth(c, 2), everyNth(c, 500), c.oracle.RandomSet(random)}
	for range trials(150) {
		q := c.oracle.RandomQuery(random, 3)
		var all []engine.Hit
		for _, part := range alone {
			all = append(all, must(part.Search(t.Context(), q, engine.SearchOptions{Limit: math.MaxInt}))...)
		}
		slices.SortFunc(all, byRank)
		checkOptions(t, s, q, all, randomOptions(random, sets, all))
	}
}

func TestShardFiltersAreInItsOwnIDs(t *testing.T) {
	r := table(nil, "x", "x", "x", "x").Reader
	s := must(engine.NewShards([]engine.Shard{
		{Reader: r, First: 0, Last: 3, Deleted: roaring64.BitmapOf(1)},
		{Reader: r, Offset: 100, First: 100, Last: 103, PreFilter: roaring64.BitmapOf(0, 1, 2), Deleted: roaring64.BitmapOf(0)},
	}, engine.ShardOptions{}))
	opts := engine.SearchOptions{PreFilter: roaring64.BitmapOf(1, 2, 3, 100, 101, 102, 103), Deleted: roaring64.BitmapOf(3, 101)}
	if got := idsOf(must(s.Search(t.Context(), query.AnyWord("", "x"), opts))); !slices.Equal(got, []int64{2, 102}) {
		t.Errorf("got %v", got)
	}
}

func TestExcludedShardIsNeverOpened(t *testing.T) {
	f := split(table(nil, slices.Repeat([]string{"x"}, 40)...), 10)
	f.shards[3].PreFilter = roaring64.New()
	hits := must(f.search(engine.ShardOptions{}).Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{PreFilter: roaring64.BitmapOf(19, 35)}))
	if !slices.Equal(idsOf(hits), []int64{19}) || !slices.Equal(f.opened, []string{"part-1"}) {
		t.Errorf("got %v from %v", hits, f.opened)
	}
}

func TestOneFailedShardFailsTheSearch(t *testing.T) {
	c := table(nil, slices.Repeat([]string{"x"}, 40)...)
	for _, shared := range []bool{false, true} {
		for _, failing := range []func(context.Context) (io.ReaderAt, error){
			func(context.Context) (io.ReaderAt, error) { return nil, errInjected },
			func(context.Context) (io.ReaderAt, error) { return &store{failAt: 1}, nil },
		} {
			f := split(c, 10)
			f.shards[2].Open = failing
			hits, err := f.search(engine.ShardOptions{SharedStatistics: shared}).Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{})
			wantError(t, err, "part-2")
			if !errors.Is(err, errInjected) || len(hits) > 0 || f.open != 0 {
				t.Errorf("got %v, %v, with %d files left open", hits, err, f.open)
			}
		}
	}
}

func TestShardsAreReadTogetherWithinABound(t *testing.T) {
	c := table(nil, slices.Repeat([]string{"x", "y"}, 60)...)
	for _, shared := range []bool{false, true} {
		f := split(c, 10)
		f.latency = time.Second
		synctest.Test(t, func(t *testing.T) {
			s := f.search(engine.ShardOptions{Parallel: 3, SharedStatistics: shared})
			if count := must(s.Count(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{})); count != 60 {
				t.Errorf("counted %d", count)
			}
			must(s.Search(t.Context(), query.AnyWord("", "y"), engine.SearchOptions{}))
		})
		if f.mostOpen != 3 || f.open != 0 {
			t.Errorf("shared statistics %v: %d files were open at once, and %d still are", shared, f.mostOpen, f.open)
		}
	}
}

func TestSharedStatisticsReopenOnlyWhatTheyMustRead(t *testing.T) {
	f := split(table(nil, append(slices.Repeat([]string{"x"}, 100), slices.Repeat([]string{"y"}, 400)...)...), 100)
	s := f.search(engine.ShardOptions{SharedStatistics: true, Parallel: 2})
	for _, want := range []int{6, 11} { // at first, the shard with the word has postings to read
		must(s.Search(t.Context(), &query.Match{Text: "x", Fuzziness: 1, PrefixLength: 1}, engine.SearchOptions{}))
		if len(f.opened) != want || f.open != 0 {
			t.Errorf("opened %v, and %d are still open", f.opened, f.open)
		}
	}
}

func TestAShardThatIsReplacedDuringASearchFailsIt(t *testing.T) {
	texts := slices.Repeat([]string{"x"}, 100)
	other := append([]string{"y"}, texts[1:]...)
	for _, versions := range [][][]byte{{table(nil, texts...).data, table(nil, other...).data}, {foreignArchive(texts...), foreignArchive(other...)}} {
		shards := []engine.Shard{{Reader: open(versions[0]), Offset: 100}, {Last: 99, Open: func(context.Context) (io.ReaderAt, error) {
			defer func() { versions = versions[1:] }()
			return bytes.NewReader(versions[0]), nil
		}}}
		s := must(engine.NewShards(shards, engine.ShardOptions{Cache: cold().Cache, SharedStatistics: true, Parallel: 1}))
		_, err := s.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{})
		wantError(t, err, "replaced")
	}
}

// A boundSource keeps the context that it was opened with.
type boundSource struct {
	ctx  context.Context
	data []byte
}

func (s boundSource) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return bytes.NewReader(s.data).ReadAt(p, offset)
}

func TestASourceMayKeepItsContext(t *testing.T) {
	data := table(nil, slices.Repeat([]string{"x"}, 100)...).data
	bind := func(ctx context.Context) (io.ReaderAt, error) { return boundSource{ctx, data}, nil }
	shards := []engine.Shard{{Open: bind, Last: 99}, {Open: bind, Offset: 100, First: 100, Last: 199}}
	s := must(engine.NewShards(shards, engine.ShardOptions{Cache: cold().Cache, SharedStatistics: true}))
	if hits, err := s.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{}); err != nil || len(hits) != 10 {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestAMissingRowIsNamedByItsGlobalID(t *testing.T) {
	s := must(engine.NewShards([]engine.Shard{{Reader: table(nil, "x").Reader, Offset: 100, First: 100, Last: 199}}, engine.ShardOptions{}))
	_, err := s.Rows(t.Context(), 100, 107)
	if wantError(t, err, "row 107"); !errors.Is(err, engine.ErrNoRow) {
		t.Errorf("got %v", err)
	}
}

func TestColdShardsTakeThreeRounds(t *testing.T) {
	t.Parallel()
	rows := zipfRows(seeded(t), trials(40_000), 10, 50_000)
	f := split(&corpus{rows: rows}, 1+len(rows)/4)
	f.latency = time.Second
	for _, shared := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, start := f.search(engine.ShardOptions{Parallel: 4, SharedStatistics: shared}), time.Now()
			must(s.Search(t.Context(), query.AnyWord("", "w1 w70"), engine.SearchOptions{}))
			if rounds := int64(time.Since(start) / f.latency); rounds > 3 || s.Stats().Rounds != rounds {
				t.Errorf("shared statistics %v: %d rounds, reported as %+v", shared, rounds, s.Stats())
			}
		})
	}
}

func TestShardsThatDoNotFitAreRefused(t *testing.T) {
	search := func(opts engine.ShardOptions, shards ...engine.Shard) error {
		s, err := engine.NewShards(shards, opts)
		if err == nil {
			_, err = s.Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{})
		}
		return err
	}
	first := engine.Shard{Name: "first", Reader: table(nil, "x", "x").Reader, Last: 1}
	other := engine.Shard{Name: "other", Offset: 2, First: 2, Last: 2, Open: func(context.Context) (io.ReaderAt, error) {
		return bytes.NewReader(table(options{"stem": "false"}, "x").data), nil
	}}
	check(search(engine.ShardOptions{}, first, other))
	wantError(t, search(engine.ShardOptions{SharedStatistics: true}, first, other), "option stem")
	other.Offset, other.First = 1, 1
	wantError(t, search(engine.ShardOptions{}, first, other), "overlap")
	wantError(t, search(engine.ShardOptions{}, engine.Shard{Reader: first.Reader, Offset: math.MaxInt64}), "not within")
	wantError(t, search(engine.ShardOptions{}, engine.Shard{Reader: first.Reader, First: 1}), "not within")
}

// A failure cancels the other shards, and that must not be reported in its place.
func TestAShardsFailureIsNotTakenForCancellation(t *testing.T) {
	failure, empty := errors.New("no such file"), build(engine.WriterOptions{}, nil)
	shards, closing := make([]engine.Shard, 5), make(chan struct{}, 5)
	for i := range shards {
		// Two end well just after the failure, while others are yet to start.
		shards[i] = engine.Shard{First: int64(i), Last: int64(i), Open: func(ctx context.Context) (io.ReaderAt, error) {
			if i > 0 {
				return onClose{bytes.NewReader(empty), func() { closing <- struct{}{}; <-ctx.Done() }}, nil
			}
			<-closing
			<-closing
			return nil, failure
		}}
	}
	s, ctx := must(engine.NewShards(shards, engine.ShardOptions{Parallel: 3})), slowToLeave{context.Background(), make(chan struct{})}
	if _, err := s.Count(ctx, &query.MatchAll{}, engine.SearchOptions{}); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

type onClose struct {
	io.ReaderAt
	do func()
}

func (c onClose) Close() error {
	c.do()
	return nil
}

// A slowToLeave is a context that holds up whoever cancels a child of it.
type slowToLeave struct {
	context.Context
	done chan struct{}
}

func (c slowToLeave) Done() <-chan struct{} { return c.done }

func (slowToLeave) AfterFunc(func()) (stop func() bool) {
	return func() bool {
		time.Sleep(20 * time.Millisecond)
		return true
	}
}

func TestAShardWhoseRangeWasLeftOutIsRefusedUnderAnyFilter(t *testing.T) {
	f := split(table(nil, "lake", "lake"), 2)
	f.shards[0].Last = 0
	_, err := f.search(engine.ShardOptions{}).Search(t.Context(), &query.MatchAll{}, engine.SearchOptions{PreFilter: roaring64.BitmapOf(1)})
	wantError(t, err, "not within 0 to 0")
}

func TestAHitWithoutItsScoreCannotStartTheNextPage(t *testing.T) {
	c, opts := table(nil, "lake", "lake"), engine.SearchOptions{Limit: 1, OmitScores: true}
	opts.After = &must(c.Search(t.Context(), &query.MatchAll{}, opts))[0]
	_, err := c.Search(t.Context(), &query.MatchAll{}, opts)
	wantError(t, err, "needs its score")
}
