package scalar_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/scalar"
)

// The released files are named KIND.TYPE.COMPRESSION. Of their 600 rows every tenth is null,
// and row i otherwise holds the value for 7i mod 50.
func TestReleasedIndexesOpenWhole(t *testing.T) {
	files, _ := filepath.Glob("../testdata/released/*/scalar/*")
	if len(files) == 0 {
		t.Fatal("no released index was found")
	}
	valueOf := map[string]func(n int) any{
		"BIGINT": func(n int) any { return n*1000 - 20_000 },
		"DOUBLE": func(n int) any { return float64(n) / 4 },
		"STRING": func(n int) any { return strings.Repeat("é", n) },
	}
	for _, path := range files {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.Split(filepath.Base(path), ".")
		index, err := scalar.Open(t.Context(), scalar.Kind(name[0]), scalar.Column{Name: "x", Type: name[1]}, bytes.NewReader(data), int64(len(data)), scalar.ReaderOptions{})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		expect := func(where scalar.Predicate, passes func(row int) bool) {
			var want []uint64
			for row := range 600 {
				if passes(row) {
					want = append(want, uint64(row))
				}
			}
			if got, err := index.Where(t.Context(), where); err != nil || !slices.Equal(got.ToArray(), want) {
				t.Fatalf("%s, %v: got %v, %v, want %v", path, where, got, err, want)
			}
		}
		expect(scalar.IsNull("x"), func(row int) bool { return row%10 == 0 })
		for n := range 50 {
			expect(scalar.LessOrEqual("x", valueOf[name[1]](n)), func(row int) bool { return row%10 != 0 && 7*row%50 <= n })
		}
	}
}
