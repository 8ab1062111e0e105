package fuzz

import (
	"errors"
	"testing"

	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/scalarindex/sample"
)

// FuzzScalarIndex searches BTree, bitmap and range-bitmap files whose checksums are repaired.
func FuzzScalarIndex(f *testing.F) {
	samples, err := sample.All("INT", "DOUBLE", "STRING", "DECIMAL(30, 2)", "TIMESTAMP(6)")
	if err != nil {
		f.Fatal(err)
	}
	for i, x := range samples {
		f.Add(uint8(i), x.File)
	}
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		x := samples[int(which)%len(samples)]
		_, err := x.Search(t.Context(), x.Repaired(file))
		if err != nil && !errors.Is(err, scalarindex.ErrCorrupt) && !errors.Is(err, errors.ErrUnsupported) {
			t.Fatal(err)
		}
	})
}
