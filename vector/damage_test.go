package vector

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tarn/tarn/archive"
)

// searchAll opens a file and goes through all of its lists.
func searchAll(t *testing.T, file []byte, size int) error {
	r, err := Open(t.Context(), bytes.NewReader(file), int64(size), ReaderOptions{Cache: archive.NewCache(0)})
	if err == nil {
		_, err = r.Search(t.Context(), slices.Repeat([]float32{1}, r.Info().Dimension), SearchOptions{Probes: everyList})
	}
	return err
}

func refused(err error) bool {
	return errors.Is(err, ErrCorrupt) || errors.Is(err, ErrFormat) || errors.Is(err, errors.ErrUnsupported)
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	data, _ := clustered(40, 2)
	for i, kind := range types {
		file := write(t, data, WriterOptions{Type: kind, Metric: metrics[(i+1)%3], Lists: 3})
		for at, b := range file {
			for _, size := range []int{at, len(file)} {
				if err := searchAll(t, file[:at], size); !refused(err) {
					t.Fatalf("%s cut at byte %d gave %v", kind, at, err)
				}
			}
			for _, file[at] = range []byte{0, 0x7f, 0xff, b ^ 1, b} {
				if err := searchAll(t, file, len(file)); err != nil && (!refused(err) || file[at] == b) {
					t.Fatalf("%s with %#x at byte %d gave %v", kind, file[at], at, err)
				}
			}
		}
	}
}

func TestOtherTypesAreNamed(t *testing.T) {
	for start, name := range map[string]string{"QRVI": "ivf-rq", "DANN": "diskann", "PAR1": `starts with "PAR1"`} {
		wantError(t, searchAll(t, append([]byte(start), make([]byte, 256)...), 260), name)
	}
}

func FuzzOpenAndSearch(f *testing.F) {
	data, _ := clustered(40, 2)
	for _, kind := range types {
		f.Add(write(f, data, WriterOptions{Type: kind, Metric: L2, Lists: 3}))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := searchAll(t, file, len(file)); err != nil && !refused(err) {
			t.Fatal(err)
		}
	})
}
