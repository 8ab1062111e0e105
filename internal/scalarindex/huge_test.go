package scalarindex

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/predicate"
)

func TestAWindowOnBillionsOfMatchesTakesLittleMemory(t *testing.T) {
	const rows = 6_000_000_000
	var file bytes.Buffer
	typ := predicate.TypeOf("STRING")
	e := newBitmapEncoder(&output{w: &file}, &keyType{typ}, WriterOptions{}, roaring64.Flip(roaring64.New(), 0, rows))
	e.rows.AddRange(0, rows)
	e.endValue(predicate.Text("en"))
	e.finish(roaring64.New())

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	index, err := Open(t.Context(), Bitmap, typ, bytes.NewReader(file.Bytes()), int64(file.Len()), ReaderOptions{Cache: archive.NewCache(0)})
	if err != nil {
		t.Fatal(err)
	}
	w := Window{First: 1<<32 - 5_000_000, Last: 1<<32 + 4_999_999, Offset: 100_000_000_007}
	f, err := predicate.Bind(predicate.Test(predicate.Equal, "x", "en"), map[string]predicate.Type{"x": typ})
	if err != nil {
		t.Fatal(err)
	}
	found, err := index.Select(t.Context(), f.Condition, w)
	if err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if found.GetCardinality() != 10_000_000 || found.Minimum() != uint64(w.First+w.Offset) || found.Maximum() != uint64(w.Last+w.Offset) {
		t.Errorf("got %d rows, from %d to %d", found.GetCardinality(), found.Minimum(), found.Maximum())
	}
	allocated := after.TotalAlloc - before.TotalAlloc
	if t.Logf("allocated %.1f MB in all", float64(allocated)/1e6); allocated > 100e6 {
		t.Fail()
	}
}
