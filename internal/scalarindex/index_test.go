package scalarindex_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/wheretest"
	"github.com/tarn/tarn/scalar"
)

var kinds = []scalarindex.Kind{scalarindex.BTree, scalarindex.Bitmap, scalarindex.RangeBitmap}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachFormat(t *testing.T, test func(t *testing.T, r *rand.Rand, kind scalarindex.Kind, typ predicate.Type)) {
	for _, kind := range kinds {
		for seed, name := range wheretest.Types {
			if typ := predicate.TypeOf(name); kind.Check(typ) == nil {
				t.Run(fmt.Sprint(kind, " ", name), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 1)), kind, typ) })
			}
		}
	}
}

func randomValues(r *rand.Rand, typ predicate.Type, n int) (values []any) {
	for range n {
		values = append(values, wheretest.Value(r, typ.String()))
	}
	return values
}

func build(t testing.TB, kind scalarindex.Kind, typ predicate.Type, values []any, opts scalarindex.WriterOptions) (file, meta []byte) {
	w := must(scalarindex.NewWriter(t.Context(), kind, typ, opts))
	defer w.Close()
	for _, v := range values {
		if err := w.Append(must(typ.Value(v))); err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	must(w.WriteTo(&out))
	return out.Bytes(), w.Meta()
}

func open(t testing.TB, kind scalarindex.Kind, typ predicate.Type, file []byte, opts scalarindex.ReaderOptions) (*scalarindex.Reader, error) {
	return scalarindex.Open(t.Context(), kind, typ, bytes.NewReader(file), int64(len(file)), opts)
}

// checkAgainstScan compares an index with its values, under random predicates and windows.
func checkAgainstScan(t *testing.T, r *rand.Rand, index *scalarindex.Reader, typ predicate.Type, values []any, meta []byte) {
	t.Helper()
	for range 25 {
		p, oracle := wheretest.Predicate(r, []wheretest.Column{{Name: "x", Type: typ.String()}}, 2)
		w := scalarindex.Window{First: r.Int64N(100), Last: 100 + r.Int64N(500), Offset: r.Int64N(3) * (1<<32 - 150)}
		var want, wantInWindow []uint64
		for row, v := range values {
			if oracle([]any{v}) == wheretest.True {
				if want = append(want, uint64(row)); w.First <= int64(row) && int64(row) <= w.Last {
					wantInWindow = append(wantInWindow, uint64(row)+uint64(w.Offset))
				}
			}
		}
		got := must(index.Where(t.Context(), "x", must(predicate.Parse(p.String()))))
		if !slices.Equal(got.ToArray(), want) {
			t.Fatalf("%s: got %v, want %v", p, got, want)
		}
		got.RemoveRange(1, 50) // which must not reach the cache
		c := must(predicate.Bind(predicate.Tree(p), map[string]predicate.Type{"x": typ})).Condition
		if c == nil {
			continue
		}
		if got := must(index.Select(t.Context(), c, w)).ToArray(); !slices.Equal(got, wantInWindow) {
			t.Fatalf("%s in %v: got %v, want %v", p, w, got, wantInWindow)
		}
		if meta != nil && len(want) > 0 && !c.MayHold(must(scalarindex.ParseMeta(meta, typ))) {
			t.Fatalf("%s: the file's bounds rule out its own rows", p)
		}
	}
}

func TestIndexesEqualAScan(t *testing.T) {
	eachFormat(t, func(t *testing.T, r *rand.Rand, kind scalarindex.Kind, typ predicate.Type) {
		for i, values := range [][]any{nil, {nil, nil}, randomValues(r, typ, 1), randomValues(r, typ, 600), randomValues(r, typ, 600), randomValues(r, typ, 600)} {
			opts := scalarindex.WriterOptions{BlockSize: []int{0, 40, 300}[i%3], Compression: []string{"zstd", "none", "lz4"}[i%3]}
			file, meta := build(t, kind, typ, values, opts)
			opts.Memory, opts.TempDir = 8000, t.TempDir()
			if spilled, spilledMeta := build(t, kind, typ, values, opts); !bytes.Equal(file, spilled) || !bytes.Equal(meta, spilledMeta) {
				t.Fatal("a small memory gives another file")
			}
			index := must(open(t, kind, typ, file, scalarindex.ReaderOptions{Cache: archive.NewCache(int64(i%2) << 20), ReadBufferSize: 200}))
			checkAgainstScan(t, r, index, typ, values, meta)
		}
	})
}

// The keys are uneven, or share long beginnings, to try the sketches and the sort of ties.
func TestLargeIndexesEqualAScan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() any{
		"BIGINT":         func() any { return r.Int64N(5000) << (r.IntN(2) * 30) },
		"DECIMAL(30, 2)": func() any { return r.Int64N(9000) - 100 },
		"STRING": func() any {
			return fmt.Sprint("https://", strings.Repeat("long/", r.IntN(4)), r.IntN(3000), strings.Repeat("\x00", r.IntN(3)))
		},
	} {
		typ, values := predicate.TypeOf(name), make([]any, 70_000)
		for i := range values {
			if i%1000 > 0 {
				values[i] = draw()
			}
		}
		var indexes []*scalarindex.Reader
		for _, kind := range kinds {
			if kind.Check(typ) == nil {
				file, _ := build(t, kind, typ, values, scalarindex.WriterOptions{BlockSize: 8 << 10})
				indexes = append(indexes, must(open(t, kind, typ, file, scalarindex.ReaderOptions{})))
			}
		}
		for round := range 12 {
			ends := []any{draw(), draw()}
			slices.SortFunc(ends, compareDrawn)
			where, passes := predicate.Test(predicate.Between, "x", ends...), func(v any) bool {
				return compareDrawn(ends[0], v) <= 0 && compareDrawn(v, ends[1]) <= 0
			}
			if round%2 == 0 {
				listed := map[any]bool{}
				for range 1 << round {
					listed[draw()] = true
				}
				where, passes = predicate.Test(predicate.In, "x", slices.Collect(maps.Keys(listed))...), func(v any) bool { return listed[v] }
			}
			var want []uint64
			for row, v := range values {
				if v != nil && passes(v) {
					want = append(want, uint64(row))
				}
			}
			for i, index := range indexes {
				if got := must(index.Where(t.Context(), "x", where)).ToArray(); !slices.Equal(got, want) {
					t.Errorf("%s, %.100s: got %d rows, want %d", kinds[i], where, len(got), len(want))
				}
			}
		}
	}
}

func compareDrawn(a, b any) int {
	if text, ok := a.(string); ok {
		return strings.Compare(text, b.(string))
	}
	return wheretest.Compare(a, b)
}

// A range bitmap is searched 2^24 rows at a time.
func TestAWindowOnALongRangeBitmap(t *testing.T) {
	if !faulttest.Stress {
		t.Skip("only under make stress")
	}
	const rows = 1<<24 + 200_000
	typ := predicate.TypeOf("INT")
	w := must(scalarindex.NewWriter(t.Context(), scalarindex.RangeBitmap, typ, scalarindex.WriterOptions{TempDir: t.TempDir()}))
	defer w.Close()
	for row := range int64(rows) {
		must(0, w.Append(predicate.Int(row%7)))
	}
	var file bytes.Buffer
	must(w.WriteTo(&file))
	index := must(open(t, scalarindex.RangeBitmap, typ, file.Bytes(), scalarindex.ReaderOptions{}))
	c := must(predicate.Bind(predicate.Test(predicate.Equal, "x", 3), map[string]predicate.Type{"x": typ})).Condition
	for _, first := range []int64{1<<24 - 100_000, 1<<24 + 70_000} {
		var want []uint64
		for row := first; row < rows-10; row++ {
			if row%7 == 3 {
				want = append(want, uint64(row+5))
			}
		}
		if got := must(index.Select(t.Context(), c, scalarindex.Window{First: first, Last: rows - 11, Offset: 5})); !slices.Equal(got.ToArray(), want) {
			t.Errorf("from %d: got %d rows, want %d", first, got.GetCardinality(), len(want))
		}
	}
}

func TestARangeBitmapIsFoundAmongTheIndexesOfADataFile(t *testing.T) {
	typ := predicate.TypeOf("INT")
	index, _ := build(t, scalarindex.RangeBitmap, typ, []any{5, nil, 7}, scalarindex.WriterOptions{})
	ints := func(values ...int32) string { return string(must(binary.Append(nil, binary.BigEndian, values))) }
	const headSize = 100
	head := string(binary.BigEndian.AppendUint64(nil, 1493475289347502)) + ints(1, headSize, 2) +
		"\x00\x01m" + ints(1) + "\x00\x06bitmap" + ints(-1, 0) +
		"\x00\x01n" + ints(1) + "\x00\x0crange-bitmap" + ints(headSize, int32(len(index)))
	file := slices.Concat([]byte(head), make([]byte, headSize-len(head)), index)
	find := func(column string, file []byte) (*scalarindex.Reader, error) {
		return scalarindex.OpenFileIndex(t.Context(), column, typ, bytes.NewReader(file), int64(len(file)), scalarindex.ReaderOptions{})
	}
	if got := must(must(find("n", file)).Where(t.Context(), "n", predicate.Tree(scalar.Greater("n", 5)))); got.String() != "{2}" {
		t.Error(got)
	}
	if _, err := find("m", file); !errors.Is(err, scalarindex.ErrNoIndex) {
		t.Error(err)
	}
	for damage, flipped := range faulttest.Flips(file[:headSize]) {
		_ = faulttest.Bounded(t, damage, 1<<20, func() error { _, err := find("n", append(flipped, index...)); return err })
	}
	for size := range headSize + 20 {
		if _, err := find("n", file[:size]); !errors.Is(err, scalarindex.ErrCorrupt) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	reads, bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.reads, c.bytes = c.reads+1, c.bytes+len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func TestBTreeReadsOnlyWhatItNeeds(t *testing.T) {
	typ, values := predicate.TypeOf("INT"), make([]any, 20_000)
	for i := range values {
		values[i] = i
	}
	file, _ := build(t, scalarindex.BTree, typ, values, scalarindex.WriterOptions{BlockSize: 1000})
	opts := scalarindex.ReaderOptions{Cache: archive.NewCache(1 << 20), Name: "one file", ReadBufferSize: 64 << 10}
	for _, step := range []struct {
		where        string
		reads, bytes int // at most
	}{{"x = 5001", 1, 1000}, {"x = 5001", 0, 0}, {"x > 6000", 3, len(file)}, {"x > 7000", 0, 0}} {
		src := &countingReader{ReaderAt: bytes.NewReader(file)}
		index := must(scalarindex.Open(t.Context(), scalarindex.BTree, typ, src, int64(len(file)), opts))
		src.reads, src.bytes = 0, 0
		if must(index.Where(t.Context(), "x", predicate.Tree(must(scalar.Parse(step.where))))).IsEmpty() || src.reads > step.reads || src.bytes > step.bytes {
			t.Errorf("%s: %d reads of %d bytes", step.where, src.reads, src.bytes)
		}
	}
}

// A block's sketch is made by one search while others use the block.
func TestSearchesShareAReader(t *testing.T) {
	typ, values := predicate.TypeOf("INT"), make([]any, 5000)
	for i := range values {
		values[i] = 3 * i
	}
	file, _ := build(t, scalarindex.BTree, typ, values, scalarindex.WriterOptions{BlockSize: 500})
	index := must(open(t, scalarindex.BTree, typ, file, scalarindex.ReaderOptions{Cache: archive.NewCache(40_000)}))
	var searches sync.WaitGroup
	for range 8 {
		searches.Go(func() {
			for row := uint64(0); row < 4000; row += 7 {
				got, err := index.Where(t.Context(), "x", predicate.Test(predicate.In, "x", 3*row, 3*row+1, 3*row+3000))
				if err != nil || !slices.Equal(got.ToArray(), []uint64{row, row + 1000}) {
					t.Errorf("row %d: got %v, %v", row, got, err)
				}
			}
		})
	}
	searches.Wait()
}
