package input

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/faulttest"
)

// readDamaged reads each damaged copy of a file, and returns those that gave other rows and no error.
func readDamaged(t *testing.T, whole string, format Format, memory uint64) (misread []string) {
	folder := t.TempDir()
	faulttest.NoLeaks(t, folder)
	readBytes := func(data []byte) reading {
		return read(t.Context(), Options{Format: format, TempDir: folder, Stdin: bytes.NewReader(data)}, maxRowBytes, Stdin)
	}
	want, tried := readBytes([]byte(whole)), 0
	if want.err != nil {
		t.Fatal(want.err)
	}
	for damage, data := range faulttest.Damaged([]byte(whole)) {
		if tried++; !faulttest.Stress && tried%(1+len(whole)/100) != 0 {
			continue
		}
		var got reading
		err := faulttest.Bounded(t, damage, memory, func() error { got = readBytes(data); return got.err })
		if err == nil && !slices.Equal(got.rows, want.rows) {
			misread = append(misread, damage)
		}
	}
	t.Logf("%d damaged copies", tried)
	return misread
}

func TestADamagedCompressedFileGivesAnErrorOrTheSameRows(t *testing.T) {
	for _, whole := range []string{gzipped(twoRows[JSONLines]), zstded(twoRows[JSONLines])} {
		if misread := readDamaged(t, whole, JSONLines, 3*maxZstdWindow); len(misread) > 0 {
			t.Errorf("%q is misread after %q", whole[:4], misread)
		}
	}
}

// Parquet has no checksum over its footer, so some damage there gives other rows.
func TestDamagedParquetIsReadInBoundedTimeAndMemory(t *testing.T) {
	rows := []post{{7, new("lake"), []string{"a", "b"}, author{"c"}}, {9, nil, nil, author{"d"}}}
	for _, whole := range []string{asParquet(t, rows), asParquet(t, rows, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1))} {
		misread := readDamaged(t, whole, Parquet, 64<<20)
		if slices.ContainsFunc(misread, func(damage string) bool { return strings.HasPrefix(damage, "cut") }) {
			t.Errorf("a cut file is misread: %q", misread)
		}
	}
}

// A bitmap has no checksum, so damage may give other ids, but they must make a sound set.
func TestADamagedBitmapIsRefusedOrSound(t *testing.T) {
	ids := roaring64.BitmapOf(1, 5, 70_000, 1<<32, 1<<33+9)
	ids.AddRange(200_000, 200_100)
	ids.AddRange(200_200, 200_300)
	ids.RunOptimize()
	whole, err := ids.ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	for damage, data := range faulttest.Damaged(whole) {
		_ = faulttest.Bounded(t, damage, 16<<20, func() error {
			got, err := readBitmap(bytes.NewReader(data))
			if err != nil {
				return err
			}
			list := got.ToArray()
			if len(data) < len(whole) || !slices.IsSorted(list) || !roaring64.BitmapOf(list...).Equals(got) {
				t.Errorf("%s: got the ids %.100s", damage, got)
			}
			return nil
		})
	}
}
