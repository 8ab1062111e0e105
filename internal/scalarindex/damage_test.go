package scalarindex_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/scalarindex/sample"
	"github.com/tarn/tarn/internal/wheretest"
)

func TestDamageIsAnErrorOrAnAnswer(t *testing.T) {
	types := []string{"STRING"}
	if faulttest.Stress {
		types = wheretest.Types
	}
	files := 0
	for _, x := range must(sample.All(types...)) {
		want := must(x.Search(t.Context(), x.File))
		search := func(damage string, file []byte) (got []uint64, err error) {
			what := fmt.Sprint(x.Kind, " of ", x.Type, " in ", x.Compression, ", ", damage)
			// The null rows of a range bitmap that claims 2^31 rows take a few MiB.
			err = faulttest.Bounded(t, what, 32<<20, func() (err error) {
				got, err = x.Search(t.Context(), file)
				return err
			})
			if files++; err != nil && !errors.Is(err, scalarindex.ErrCorrupt) && !errors.Is(err, errors.ErrUnsupported) {
				t.Fatalf("%s: %v", what, err)
			}
			return got, err
		}
		for damage, file := range faulttest.Damaged(x.File) {
			at := 0
			for at < len(file) && file[at] == x.File[at] {
				at++
			}
			guarded := x.Kind == scalarindex.BTree || x.Sealed(at) || len(file) < len(x.File)
			if got, err := search(damage, file); err == nil && guarded && !slices.Equal(got, want) {
				t.Fatalf("%s of %s, %s: got %v, want %v", x.Kind, x.Type, damage, got, want)
			}
			if x.Sealed(at) {
				_, _ = search(damage+", repaired", x.Repaired(file)) // any answer will do
			}
		}
	}
	t.Logf("searched %d damaged files", files)
}
