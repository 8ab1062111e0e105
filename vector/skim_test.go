package vector

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
)

// openCold opens a file with a cache of its own.
func openCold(t *testing.T, src io.ReaderAt, size int) *Reader {
	r, err := Open(t.Context(), src, int64(size), ReaderOptions{Cache: archive.NewCache(1 << 30)})
	check(t, err)
	return r
}

// sameSkimmed compares a local file's first searches with those of a remote one, which is decoded.
func sameSkimmed(t *testing.T, name string, file []byte, queries matrix) {
	t.Helper()
	deleted := roaring64.New()
	for row := 0; row < 3000; row += 3 {
		deleted.Add(uint64(idOf(row)))
	}
	decoded := openCold(t, remote{bytes.NewReader(file)}, len(file))
	for i := range queries.rows() {
		opts := SearchOptions{Limit: 1 + i*i, Probes: 1 + i%4}
		if i%3 == 0 {
			opts.Deleted = deleted
		}
		got := find(t, openCold(t, bytes.NewReader(file), len(file)), queries.row(i), opts)
		if want := find(t, decoded, queries.row(i), opts); !slices.Equal(got, want) {
			t.Fatalf("%s, query %d:\n got %v\nwant %v", name, i, got, want)
		}
	}
}

func TestSkimmingFindsWhatDecodingDoes(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		for name, shape := range shapes {
			data, queries := shaped(shape, 300, 4+len(name))
			clear(data.row(7))
			copy(queries.row(0), data.row(1))
			clear(queries.row(1))
			sameSkimmed(t, name, write(t, data, opts), queries)
		}
		data, queries := clustered(2*pieceRows(5)+45, 5)
		opts.Lists = 1
		sameSkimmed(t, "several pieces", write(t, data, opts), queries)
	})
}

// Hits show a wrong bound only where it happens to decide between two rows.
func TestSkimmedBoundsHoldForEveryRow(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) {
		for name, shape := range shapes {
			data, queries := shaped(shape, 70, 5*len(name))
			opts.Lists = 1
			file := write(t, data, opts)
			r, s := open(t, file), new(search)
			bounds, err := r.listBounds(t.Context(), 0, new([]float32))
			check(t, err)
			_, at := r.directory[0].parts(r.header)
			codes := slices.Grow(slices.Clone(file[r.directory[0].Offset+at:][:70*r.header.codeSize()]), skimPadding)
			for i := range queries.rows() {
				s.begin(queries.row(i), 1)
				check(t, r.transform(s))
				distance, slack, err := r.encoding.skim(s, stored{0, bounds, codes})
				check(t, err)
				for row, rough := range s.rough[:70] {
					if within := rough <= distance(row)+slack; !within {
						t.Fatalf("%s: row %d is at %v, but roughly at %v with a slack of %v", name, row, distance(row), rough, slack)
					}
				}
			}
		}
	})
}

// A counter counts the reads of a local source.
type counter struct {
	io.ReaderAt
	reads int
}

func (c *counter) ReadAt(p []byte, offset int64) (int, error) {
	c.reads++
	return c.ReaderAt.ReadAt(p, offset)
}

func TestALocalListIsCachedWhenItIsWantedAgain(t *testing.T) {
	data, queries := clustered(300, 8)
	for _, kind := range types {
		file := write(t, data, WriterOptions{Type: kind})
		src, opts := &counter{ReaderAt: bytes.NewReader(file)}, ReaderOptions{Cache: archive.NewCache(1 << 20), Name: "index"}
		for i, want := range [][2]bool{{true, false}, {true, true}, {false, false}} {
			r, err := Open(t.Context(), src, int64(len(file)), opts)
			check(t, err)
			reads, size := src.reads, opts.Cache.Size()
			find(t, r, queries.row(0), SearchOptions{})
			if got := [2]bool{src.reads > reads, opts.Cache.Size() > size}; got != want {
				t.Errorf("whether search %d of %s read, and cached: got %v, want %v", i, kind, got, want)
			}
		}
	}
}
