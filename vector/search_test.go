package vector

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
)

const everyList = math.MaxInt

func TestFlatEqualsBruteForce(t *testing.T) {
	for name, shape := range shapes {
		for _, metric := range metrics {
			t.Run(name+"/"+string(metric), func(t *testing.T) {
				for _, size := range [][2]int{{1, 3}, {33, 1}, {900, 7}, {600, 75}} {
					data, queries := shaped(shape, size[0], size[1])
					r := open(t, write(t, data, WriterOptions{Metric: metric}))
					for i := range queries.rows() {
						opts := SearchOptions{Limit: 1 + 2*i, Probes: everyList}
						sameHits(t, find(t, r, queries.row(i), opts), bruteForce(data, metric, queries.row(i), opts))
					}
				}
			})
		}
	}
}

func TestRecallWithDefaults(t *testing.T) {
	data, queries := clustered(2000, 24)
	least := map[Type]float64{Flat: 0.99, SQ: 0.95, PQ: 0.5}
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		opts.Lists = 40
		r := open(t, write(t, data, opts))
		got := recall(data, queries, opts.Metric, func(i int) []Hit { return find(t, r, queries.row(i), SearchOptions{}) })
		if got < least[opts.Type] {
			t.Errorf("recall is %v, want %v", got, least[opts.Type])
		}
	})
}

func TestBoundsRuleOutNoHit(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		for name, shape := range shapes {
			data, queries := shaped(shape, 300, 4+len(name))
			r := open(t, write(t, data, opts))
			for i := range queries.rows() {
				all := find(t, r, queries.row(i), SearchOptions{Limit: math.MaxInt}) // which needs no bound
				best := find(t, r, queries.row(i), SearchOptions{Limit: 1 + i, Probes: everyList})
				if len(all) != 300 || !slices.EqualFunc(best, all[:1+i], func(a, b Hit) bool { return a.Score == b.Score }) {
					t.Fatalf("%s: got %v, want %v", name, best, all[:1+i])
				}
			}
		}
	})
}

func TestFewRowsAreEncodedExactly(t *testing.T) {
	data, queries := clustered(100, 12)
	for _, metric := range []Metric{L2, InnerProduct} { // each row gets codewords of its own
		r := open(t, write(t, data, WriterOptions{Type: PQ, Metric: metric, Lists: 4}))
		sameHits(t, find(t, r, queries.row(0), SearchOptions{}), bruteForce(data, metric, queries.row(0), SearchOptions{}))
	}
}

func TestFiltersApplyBeforeTheLimit(t *testing.T) {
	data, queries := clustered(700, 8)
	allowed, deleted := roaring64.New(), roaring64.New()
	for i := 0; i < 700; i += 50 {
		allowed.Add(uint64(idOf(i)))
		deleted.Add(uint64(idOf(3*i + 100)))
	}
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		opts.Lists = 64
		r := open(t, write(t, data, opts))
		want := slices.DeleteFunc(find(t, r, queries.row(0), SearchOptions{Limit: 700}), func(hit Hit) bool {
			return !allowed.Contains(uint64(hit.RowID)) || deleted.Contains(uint64(hit.RowID))
		})
		sameHits(t, find(t, r, queries.row(0), SearchOptions{Limit: 3, PreFilter: allowed, Deleted: deleted}), want[:3])
		for _, limit := range []int{len(want), len(want) + 1} {
			sameHits(t, find(t, r, queries.row(0), SearchOptions{Limit: limit, Probes: 1, PreFilter: allowed, Deleted: deleted}), want)
		}
		sameHits(t, find(t, r, queries.row(0), SearchOptions{PreFilter: roaring64.New()}), nil)
	})
}

func TestFiltersOfEveryDensity(t *testing.T) {
	data, queries := clustered(1000, 8)
	for _, kind := range types {
		file := writeInOrder(t, data, WriterOptions{Type: kind}, func(row int) int64 { return int64(row) })
		r, deleted := open(t, file), roaring64.BitmapOf(0, 90, 270)
		all := find(t, r, queries.row(0), SearchOptions{Limit: 1000})
		for _, every := range []uint64{90, 2, 9, 300} {
			allowed := roaring64.New()
			for id := uint64(0); id < 800; id += every {
				allowed.Add(id)
			}
			want := slices.DeleteFunc(slices.Clone(all), func(hit Hit) bool {
				return !allowed.Contains(uint64(hit.RowID)) || deleted.Contains(uint64(hit.RowID))
			})
			sameHits(t, find(t, r, queries.row(0), SearchOptions{Limit: 5, PreFilter: allowed, Deleted: deleted}), want[:min(5, len(want))])
		}
	}
}

func TestTiesGoToTheLowerID(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		opts.Lists = 3
		hits := find(t, open(t, write(t, newMatrix(50, 4), opts)), []float32{1, 2, 3, 4}, SearchOptions{Limit: 2})
		if len(hits) != 2 || hits[0].RowID != idOf(0) || hits[1].RowID != idOf(1) || opts.Metric != L2 && math.Float32bits(hits[0].Score) != 0 {
			t.Errorf("got %v", hits)
		}
	})
}

// A gate is a remote source that answers no read of a list until a number of them wait.
type gate struct {
	*bytes.Reader
	reads, awaited atomic.Int64
	opened         chan struct{}
}

func (g *gate) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if n, awaited := g.reads.Add(1), g.awaited.Load(); n == awaited {
		close(g.opened)
	} else if n < awaited {
		select {
		case <-g.opened:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	return g.ReadAt(p, offset)
}

func TestListsAreReadInOneRoundAndCached(t *testing.T) {
	data, queries := clustered(1000, 8)
	src := &gate{Reader: bytes.NewReader(write(t, data, WriterOptions{Lists: 16})), opened: make(chan struct{})}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	opts := ReaderOptions{Cache: archive.NewCache(1 << 20), Name: "index"}
	for range 2 {
		r, err := Open(ctx, src, src.Size(), opts)
		check(t, err)
		src.awaited.Store(2 + 5)
		_, err = r.Search(ctx, queries.row(0), SearchOptions{Probes: 5})
		check(t, err)
		if reads := src.reads.Load(); reads != 2+5 {
			t.Fatalf("made %d reads, want 2 to open and one for each of 5 lists", reads)
		}
	}
}

func TestConcurrentSearchesWithASmallCache(t *testing.T) {
	data, queries := clustered(600, 8)
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		file := write(t, data, opts)
		roomy := open(t, file)
		r, err := Open(t.Context(), bytes.NewReader(file), int64(len(file)), ReaderOptions{Cache: archive.NewCache(4000)})
		check(t, err)
		var group sync.WaitGroup
		for i := range queries.rows() {
			want := find(t, roomy, queries.row(i), SearchOptions{})
			group.Go(func() {
				if got, err := r.Search(t.Context(), queries.row(i), SearchOptions{}); err != nil || !slices.Equal(got, want) {
					t.Errorf("got %v, %v; want %v", got, err, want)
				}
			})
		}
		group.Wait()
	})
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestBadSearches(t *testing.T) {
	r := open(t, write(t, newMatrix(3, 2), WriterOptions{}))
	_, err := r.Search(t.Context(), []float32{1}, SearchOptions{})
	wantError(t, err, "the query: it has 1 dimensions, not 2")
	_, err = r.Search(t.Context(), []float32{1, float32(math.NaN())}, SearchOptions{})
	wantError(t, err, "index 1 is NaN")
	_, err = r.Search(t.Context(), []float32{1, 2}, SearchOptions{Probes: -1})
	wantError(t, err, "negative")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = r.Search(ctx, []float32{1, 2}, SearchOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}
