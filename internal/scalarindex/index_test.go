package scalarindex_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/archive"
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
		if got := must(index.Where(t.Context(), "x", predicate.Tree(must(scalar.Parse(p.String()))))).ToArray(); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", p, got, want)
		}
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
			opts.Memory, opts.TempDir = 3000, t.TempDir()
			if spilled, spilledMeta := build(t, kind, typ, values, opts); !bytes.Equal(file, spilled) || !bytes.Equal(meta, spilledMeta) {
				t.Fatal("a small memory gives another file")
			}
			index := must(open(t, kind, typ, file, scalarindex.ReaderOptions{Cache: archive.NewCache(int64(i%2) << 20), ReadBufferSize: 200}))
			checkAgainstScan(t, r, index, typ, values, meta)
		}
	})
}

func TestLargeIndexesEqualAScan(t *testing.T) {
	r, typ := rand.New(rand.NewPCG(1, 2)), predicate.TypeOf("BIGINT")
	values := make([]any, 200_000)
	for i := range values {
		values[i] = r.Int64N(5000) << (i % 2 * 30)
	}
	for _, kind := range kinds {
		file, _ := build(t, kind, typ, values, scalarindex.WriterOptions{})
		index := must(open(t, kind, typ, file, scalarindex.ReaderOptions{}))
		for _, span := range [][2]int64{{7, 7}, {100, 130}, {2000, 1 << 41}, {-1, 1 << 50}} {
			var want []uint64
			for row, v := range values {
				if span[0] <= v.(int64) && v.(int64) <= span[1] {
					want = append(want, uint64(row))
				}
			}
			if got := must(index.Where(t.Context(), "x", predicate.Tree(scalar.Between("x", span[0], span[1])))).ToArray(); !slices.Equal(got, want) {
				t.Errorf("%s, %v: got %d rows, want %d", kind, span, len(got), len(want))
			}
		}
	}
}

func TestDamageIsAnErrorOrAnAnswer(t *testing.T) {
	eachFormat(t, func(t *testing.T, r *rand.Rand, kind scalarindex.Kind, typ predicate.Type) {
		values := randomValues(r, typ, 60)
		file, _ := build(t, kind, typ, values, scalarindex.WriterOptions{BlockSize: 60})
		p := scalar.Or(scalar.IsNull("x"), scalar.NotEqual("x", values[1]))
		want := must(must(open(t, kind, typ, file, scalarindex.ReaderOptions{})).Where(t.Context(), "x", predicate.Tree(p)))
		for at := range file {
			changed := bytes.Clone(file)
			changed[at] ^= 1 << r.IntN(8)
			for _, damaged := range [][]byte{changed, file[:at]} {
				index, err := open(t, kind, typ, damaged, scalarindex.ReaderOptions{Cache: archive.NewCache(0)})
				if err == nil {
					got, whereErr := index.Where(t.Context(), "x", predicate.Tree(p))
					if err = whereErr; err == nil && kind == scalarindex.BTree && at < len(file)-52 && !got.Equals(want) {
						t.Fatalf("damage at %d passed the checksums", at)
					}
				}
				if err != nil && !errors.Is(err, scalarindex.ErrCorrupt) && !errors.Is(err, errors.ErrUnsupported) {
					t.Fatalf("damage at %d: %v", at, err)
				}
			}
		}
	})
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
