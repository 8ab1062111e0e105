//go:build stress

package scale

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

const (
	mib           = 1 << 20
	defaultMemory = 400 * mib
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// footprint returns the memory that Go holds of the system's.
func footprint() int64 {
	return -metric("/memory/classes/heap/released:bytes") + metric("/memory/classes/total:bytes")
}

// within fails the test if the process grows by more than memory while do runs.
func within(t *testing.T, memory int64, do func()) {
	t.Helper()
	debug.FreeOSMemory()
	// What is live already lets as much garbage gather.
	before, peak := footprint()+metric("/gc/heap/live:bytes"), int64(0)
	done := make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	for running := true; running; peak = max(peak, footprint()-before) {
		select {
		case <-done:
			running = false
		case <-time.After(10 * time.Millisecond):
		}
	}
	if t.Logf("took %d MiB of %d", peak/mib, memory/mib); peak > memory {
		t.Fail()
	}
}

// write returns the archive that a function writes within some memory.
func write(t *testing.T, memory int64, to func(io.Writer) (int64, error)) *engine.Reader {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), "archive")))
	t.Cleanup(func() { check(file.Close()) })
	within(t, memory, func() { must(to(file)) })
	return must(engine.Open(t.Context(), file, engine.ReaderOptions{Cache: archive.NewCache(64 * mib)}))
}

// answers has the rows that hold each of some words or phrases.
type answers map[string]*roaring64.Bitmap

// build indexes rows within some memory, and finds the phrases in them by brute force.
func build(t *testing.T, opts engine.WriterOptions, memory int64, all rows, phrases ...string) (*engine.Reader, answers) {
	t.Helper()
	var spaced []string
	var found []*roaring64.Bitmap
	want := answers{}
	for _, phrase := range phrases {
		want[phrase] = roaring64.New()
		spaced, found = append(spaced, " "+phrase+" "), append(found, want[phrase])
	}
	opts.TempDir = t.TempDir()
	commonRanks()
	return write(t, memory, func(out io.Writer) (int64, error) {
		w := must(engine.NewWriter(opts))
		for id, text := range all {
			check(w.Add(id, text))
			for i, phrase := range spaced {
				if strings.Contains(text, phrase) {
					found[i].Add(uint64(id))
				}
			}
		}
		return w.WriteTo(out)
	}), want
}

// checkSearches compares each phrase's matches with the answers, and its pruned best rows with
// the best of all.
func checkSearches(t *testing.T, r *engine.Reader, want answers) {
	t.Helper()
	for phrase, ids := range want {
		q := query.ExactPhrase("", phrase)
		got := must(r.Matches(t.Context(), q, engine.SearchOptions{}))
		if ids.IsEmpty() || !roaring64.Xor(got, ids).IsEmpty() {
			t.Errorf("%q: got %d rows, want %d, and at least one", phrase, got.GetCardinality(), ids.GetCardinality())
		}
		all := must(r.Search(t.Context(), q, engine.SearchOptions{Limit: int(ids.GetCardinality()) + 1}))
		if best := must(r.Search(t.Context(), q, engine.SearchOptions{})); !slices.Equal(best, all[:min(len(all), 10)]) {
			t.Errorf("%q: the best rows are %v, and the first of all %v", phrase, best, all[:min(len(all), 10)])
		}
	}
}
