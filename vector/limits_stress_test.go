//go:build stress

package vector

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tarn/tarn/archive"
)

// A heapWatcher is a file that notes the most memory that is in use while it is written.
type heapWatcher struct {
	*os.File
	writes int
	peak   uint64
}

func (w *heapWatcher) Write(p []byte) (int, error) {
	if w.writes++; w.writes&(w.writes-1) == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return w.File.Write(p)
}

func TestAtTheLimits(t *testing.T) {
	const budget = 16 << 20
	for name, c := range map[string]struct {
		rows int
		opts WriterOptions
	}{
		"dimensions, flat": {600, WriterOptions{Dimension: MaxDimension}},
		"dimensions, sq":   {600, WriterOptions{Type: SQ, Dimension: MaxDimension}},
		"dimensions, pq":   {40, WriterOptions{Type: PQ, Dimension: MaxDimension}},
		"one subvector":    {100, WriterOptions{Type: PQ, Dimension: MaxDimension, Subvectors: 1}},
		"lists":            {MaxLists, WriterOptions{Dimension: 4, Lists: MaxLists}},
		"rows":             {10_000_000, WriterOptions{Dimension: 4, Lists: 64}},
		"25 budgets":       {400_000, WriterOptions{Type: SQ, Dimension: 256}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, v := t.TempDir(), make([]float32, c.opts.Dimension)
			row := func(id int) []float32 {
				random := rand.NewPCG(uint64(id), 0)
				for j := range v {
					v[j] = float32(random.Uint64()>>40) / (1 << 24) * MaxValue
				}
				return v
			}
			c.opts.Metric, c.opts.Memory, c.opts.TempDir = L2, budget, dir
			w, err := NewWriter(t.Context(), c.opts)
			check(t, err)
			for id := range c.rows {
				check(t, w.Add(int64(id), row(id)))
			}
			file, err := os.Create(filepath.Join(dir, "index"))
			check(t, err)
			defer file.Close()
			out := &heapWatcher{File: file}
			size, err := w.WriteTo(out)
			check(t, err)

			r, err := Open(t.Context(), file, size, ReaderOptions{Cache: archive.NewCache(64 << 20)})
			check(t, err)
			for _, id := range []int{0, c.rows / 2, c.rows - 1} {
				if hits := find(t, r, row(id), SearchOptions{Limit: 1, Probes: 2}); hits[0].RowID != int64(id) {
					t.Errorf("the nearest to row %d is %v", id, hits)
				}
			}
			allowed := uint64(budget + 32<<20 + 24*int64(c.rows) + 5*r.header.headSize())
			if t.Logf("%d bytes, with %d in memory", size, out.peak); out.peak > allowed {
				t.Errorf("it may have %d", allowed)
			}
		})
	}
}
