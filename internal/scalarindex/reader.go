package scalarindex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/predicate"
)

// ReaderOptions say how an index is read.
type ReaderOptions struct {
	// Cache holds the decoded blocks. Nil means the one that the whole process shares.
	Cache *archive.Cache
	// Name, if not empty, lets readers of one file share blocks. It must never stand for other
	// bytes, which is true of the path of a table's index file.
	Name string
	// ReadBufferSize is Paimon's btree-index.read-buffer-size: how many bytes of adjoining
	// blocks a range scan reads at once. Zero means 1 MiB. No block is read that is not needed.
	ReadBufferSize int64
}

// A Reader searches one index file. It holds nothing that needs closing.
type Reader struct {
	t     *keyType
	index interface {
		find(ctx context.Context, c *predicate.Condition, found *collector) error
	}
}

// unnamed counts the files that were opened with no name, to give each its own.
var unnamed atomic.Uint64

// Open reads the directory of an index of so many bytes. The files do not record their type.
// A source that is an archive.ContextReaderAt has its reads cancelled with the context.
func Open(ctx context.Context, kind Kind, t predicate.Type, src io.ReaderAt, size int64, opts ReaderOptions) (*Reader, error) {
	f := &file{src: src, size: size}
	return f.open(ctx, kind, t, opts)
}

func (f *file) open(ctx context.Context, kind Kind, t predicate.Type, opts ReaderOptions) (*Reader, error) {
	if err := kind.Check(t); err != nil {
		return nil, err
	}
	name := "scalar " + strconv.FormatUint(unnamed.Add(1), 10)
	if opts.Name != "" {
		name = fmt.Sprintf("%s %s %d %s", kind, t, f.size, opts.Name)
	}
	f.t, f.shelf, f.buffer = &keyType{t}, blockio.NewShelf(opts.Cache, name), cmp.Or(opts.ReadBufferSize, 1<<20)
	r := &Reader{t: f.t}
	var err error
	switch kind {
	case BTree:
		r.index, err = openBTree(ctx, f)
	case Bitmap:
		r.index, err = openBitmap(ctx, f)
	case RangeBitmap:
		r.index, err = openRangeBitmap(ctx, f)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// A Window is the part of an index that a search is about.
type Window struct {
	First, Last int64 // row ids as the file has them, both included
	Offset      int64 // added to the ids that are found, once the others are left out
}

// AllRows is the window of a whole file.
var AllRows = Window{Last: math.MaxInt64}

// Select returns the rows of a window that meet a condition. Rows outside it are never listed.
func (r *Reader) Select(ctx context.Context, c *predicate.Condition, w Window) (*roaring64.Bitmap, error) {
	switch {
	case c.Query != nil:
		return nil, errors.New("scalar: MATCH needs a full-text index")
	case c.Type != r.t.Type:
		return nil, fmt.Errorf("scalar: the condition is for the type %s, and the index for %s", c.Type, r.t)
	case w.First < 0 || w.Last < w.First || w.Offset < 0:
		return nil, fmt.Errorf("scalar: a window cannot have the rows %d to %d at the offset %d", w.First, w.Last, w.Offset)
	}
	found := newCollector(w)
	defer found.release()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := r.index.find(ctx, c, found); err != nil {
		return nil, err
	}
	return found.finish(), nil
}

// Where returns the rows that pass a test of the indexed column, which it calls column.
func (r *Reader) Where(ctx context.Context, column string, where predicate.Tree) (*roaring64.Bitmap, error) {
	f, err := predicate.Bind(where, map[string]predicate.Type{column: r.t.Type})
	if err != nil {
		return nil, err
	}
	return r.passing(ctx, f)
}

func (r *Reader) passing(ctx context.Context, f *predicate.Filter) (*roaring64.Bitmap, error) {
	switch {
	case f.Condition != nil:
		return r.Select(ctx, f.Condition, AllRows)
	case len(f.Parts) == 0 && !f.Any:
		return r.Select(ctx, predicate.Anything(r.t.Type), AllRows)
	}
	all := roaring64.New()
	for i, part := range f.Parts {
		switch rows, err := r.passing(ctx, part); {
		case err != nil:
			return nil, err
		case i == 0 || f.Any:
			all.Or(rows)
		default:
			all.And(rows)
		}
	}
	return all, nil
}
