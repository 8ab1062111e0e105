package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/archivetest"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/query"
)

// A job is a call that is bound to its reader or shards.
type job struct {
	name string
	do   func(context.Context) (string, error)
}

func bind[S any](name string, s S, calls []archivetest.Call[S]) (jobs []job) {
	for _, call := range calls {
		jobs = append(jobs, job{name + ": " + call.Name, func(ctx context.Context) (string, error) { return call.Do(ctx, s) }})
	}
	return jobs
}

// A soak is Tarn's and native archives of the same rows, whole and in shards.
type soak struct {
	whole     map[string][]byte
	shards    [][]byte
	shardRows int64
	ids       []int64
	open      atomic.Int64 // files of shards
}

func newSoak(t *testing.T, shards, shardRows int) *soak {
	spec := fixture.Spec{Fields: []string{"text"}, Tokenizer: "default", English: true}
	rows := archivetest.VariedRows(shards*shardRows, archivetest.Dense)
	for i, row := range zipfRows(seeded(t), len(rows), 8, 20_000) {
		rows[i].Values[0].Text += " " + row.Values[0].Text
	}
	s := &soak{shardRows: int64(shardRows), ids: archivetest.SomeIDs(rows), whole: map[string][]byte{
		"Tarn's": archivetest.Build(rows, "", "text"), "native": archivetest.Native(spec, rows),
	}}
	for part := range slices.Chunk(rows, shardRows) {
		if part := renumbered(part, part[0].ID); len(s.shards)%2 == 0 {
			s.shards = append(s.shards, archivetest.Native(spec, part))
		} else {
			s.shards = append(s.shards, build(engine.WriterOptions{Options: spec.Options()}, part))
		}
	}
	return s
}

// A countedFile is a local source that is counted while it is open.
type countedFile struct {
	io.ReaderAt
	open *atomic.Int64
}

func (f countedFile) Close() error {
	f.open.Add(-1)
	return nil
}

func (s *soak) shardsOver(source func(data []byte) (io.ReaderAt, error)) (shards []engine.Shard) {
	for i, data := range s.shards {
		first := int64(i) * s.shardRows
		shards = append(shards, engine.Shard{Offset: first, First: first, Last: first + s.shardRows - 1, Open: func(context.Context) (io.ReaderAt, error) {
			src, err := source(data)
			if err != nil {
				return nil, err
			}
			s.open.Add(1)
			return countedFile{src, &s.open}, nil
		}})
	}
	return shards
}

// jobs returns every kind of call, on readers and shards that share a cache.
func (s *soak) jobs(ctx context.Context, cache *archive.Cache) (jobs []job) {
	queries := archivetest.Queries(open(s.whole["native"]))
	queries = append(queries, query.StartsWith("", "w1"), query.FitsPattern("", "*77"), query.ExactPhrase("", "w0 w1"), query.AnyWord("", "w3 w90 w700"))
	for _, name := range []string{"Tarn's", "native"} {
		for _, src := range []io.ReaderAt{bytes.NewReader(s.whole[name]), &store{data: s.whole[name]}} {
			r := must(engine.Open(ctx, src, engine.ReaderOptions{Cache: cache}))
			jobs = append(jobs, bind(fmt.Sprintf("%s in a %T", name, src), r, archivetest.ReaderCalls(queries, s.ids))...)
		}
	}
	shards := s.shardsOver(func(data []byte) (io.ReaderAt, error) { return bytes.NewReader(data), nil })
	for _, opts := range []engine.ShardOptions{{}, {SharedStatistics: true}, {SharedStatistics: true, Parallel: 2}} {
		name := fmt.Sprintf("shards with %+v", opts)
		opts.Cache = cache
		jobs = append(jobs, bind[archivetest.Searcher](name, must(engine.NewShards(shards, opts)), archivetest.SearchCalls(queries, s.ids))...)
	}
	return jobs
}

// impatient returns a context that ends at some moment of the next two milliseconds, or before.
func impatient(ctx context.Context, random *rand.Rand) (context.Context, context.CancelFunc) {
	if random.IntN(2) == 0 {
		return context.WithTimeout(ctx, time.Duration(random.Int64N(1<<random.IntN(22))))
	}
	c := expiringAfter(ctx, random.Int64N(1<<random.IntN(8)))
	return c, c.cancel
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestSoakOfSharedReadersAndShards(t *testing.T) {
	const goroutines, laps, cacheSize = 64, 5, 48 << 10
	duration, shards, shardRows := 200*time.Millisecond, 3, 100
	if text := os.Getenv("TARN_SOAK"); text != "" {
		duration, shards, shardRows = must(time.ParseDuration(text)), 12, 500
	}
	faulttest.NoLeaks(t, t.TempDir())
	s, cache := newSoak(t, shards, shardRows), archive.NewCache(cacheSize)
	var want []string
	for _, j := range s.jobs(t.Context(), cold().Cache) {
		want = append(want, must(j.do(t.Context())))
	}
	jobs := s.jobs(t.Context(), cache)

	var answered, cancelled atomic.Int64
	var heaps []uint64
	for lap := range uint64(laps) {
		var group sync.WaitGroup
		end := time.Now().Add(duration / laps)
		for n := range uint64(goroutines) {
			group.Go(func() {
				for random := rand.New(rand.NewPCG(*seed+lap, n)); time.Now().Before(end) && !t.Failed(); {
					i, ctx, cancel := random.IntN(len(jobs)), t.Context(), func() {}
					if random.IntN(4) == 0 {
						ctx, cancel = impatient(ctx, random)
					}
					switch got, err := jobs[i].do(ctx); {
					case err != nil && errors.Is(err, ctx.Err()):
						cancelled.Add(1)
					case err != nil || got != want[i]:
						t.Errorf("%s: got %.200s, %v, want %.200s", jobs[i].name, got, err, want[i])
					default:
						answered.Add(1)
					}
					cancel()
				}
			})
		}
		group.Wait()
		heaps = append(heaps, liveHeap())
	}
	t.Logf("%d calls were answered and %d cancelled; the live heap after each lap: %d", answered.Load(), cancelled.Load(), heaps)
	if slices.Max(heaps) > heaps[0]+2<<20 || cache.Size() > cacheSize || s.open.Load() != 0 {
		t.Errorf("the heap grows (%d), the cache holds %d bytes, or %d files are open", heaps, cache.Size(), s.open.Load())
	}
}
