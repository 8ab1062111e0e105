package scalar

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// WriterOptions say how an index is built. The zero value gives Paimon's defaults.
type WriterOptions struct {
	// BlockSize is the size of a BTree's blocks (64 KiB), or of the dictionary's (16 KiB).
	BlockSize int
	// Compression is "none", "zstd" or "lz4", for the blocks of a BTree or bitmap index.
	Compression      string
	CompressionLevel int // of zstd
	// Memory bounds the sort, which overflows into a file in TempDir. Zero means 400 MiB. The
	// rows of one value, and 4 bytes for each row of a range bitmap, are held beside it.
	Memory  int64
	TempDir string
}

// A Writer builds one index file from the values of rows 0, 1, 2 and so on.
type Writer struct {
	ctx    context.Context
	kind   Kind
	t      Type
	opts   WriterOptions
	sorter *sorter
	rows   int64
	nulls  *roaring64.Bitmap
	bounds Bounds
	err    error
}

// An encoder writes one format. It is given the values in order: the rows of each, perhaps in
// several parts, and then the value.
type encoder interface {
	groupSink
	finish(nulls *roaring64.Bitmap)
}

var errFinished = errors.New("scalar: the writer is finished")

// NewWriter starts an index, whose building stops when the context ends. It must be closed.
func NewWriter(ctx context.Context, kind Kind, t Type, opts WriterOptions) (*Writer, error) {
	if err := kind.Check(t); err != nil {
		return nil, err
	}
	if _, known := compressions[opts.Compression]; !known {
		return nil, unsupportedf("the compression %q; use none, zstd or lz4", opts.Compression)
	}
	if opts.BlockSize < 0 || opts.Memory < 0 {
		return nil, errors.New("scalar: the block size and the memory cannot be negative")
	}
	s := &sorter{t: t, memory: cmp.Or(opts.Memory, 400<<20), tempDir: opts.TempDir}
	return &Writer{ctx: ctx, kind: kind, t: t, opts: opts, sorter: s, nulls: roaring64.New()}, nil
}

// Append adds the next row, whose value is null or of the writer's type.
func (w *Writer) Append(v Value) error {
	switch {
	case w.err != nil:
		return w.err
	case w.kind == RangeBitmap && w.rows == math.MaxInt32:
		return fmt.Errorf("scalar: a range bitmap holds at most %d rows", math.MaxInt32)
	case !v.valid:
		w.nulls.Add(uint64(w.rows))
	case !w.t.holds(v):
		return fmt.Errorf("scalar: the value of row %d does not fit the type %s", w.rows, w.t)
	case w.sorter.add(v, uint64(w.rows)):
		w.err = w.sorter.spill(w.ctx)
	}
	w.rows++
	return w.err
}

// holds is false for a value that the type's keys would change.
func (t *Type) holds(v Value) bool {
	switch unused := (64 - 8*t.size) & 63; {
	case t.class == text:
		return v.text != "" || v.high == 0
	case v.text != "" || t.size > 0 && v.low != 0:
		return false
	case t.class == float:
		return t.fromBits(t.bits(v)) == v
	default:
		return v.int()<<unused>>unused == v.int()
	}
}

// WriteTo writes the file, and finishes the writer.
func (w *Writer) WriteTo(dst io.Writer) (int64, error) {
	if w.err != nil {
		return 0, w.err
	}
	w.err = errFinished
	buffered := bufio.NewWriterSize(dst, 256<<10)
	out := &output{w: buffered}
	present := roaring64.Flip(w.nulls, 0, uint64(w.rows))
	var e encoder
	switch w.kind {
	case BTree:
		e = newBTreeEncoder(out, w.t, w.opts)
	case Bitmap:
		e = newBitmapEncoder(out, w.t, w.opts, present)
	case RangeBitmap:
		e = newRangeBitmapEncoder(out, w.t, w.opts, present, w.rows)
	}
	if err := w.sorter.drain(w.ctx, e); err != nil {
		return out.size, err
	}
	w.bounds = Bounds{w.sorter.lowest, w.sorter.highest, !w.nulls.IsEmpty()}
	e.finish(w.nulls)
	return out.size, cmp.Or(out.err, buffered.Flush())
}

// Meta returns what a manifest records of a BTree or bitmap file, once it is written.
func (w *Writer) Meta() []byte { return w.bounds.meta(w.t) }

// Close removes the temporary file.
func (w *Writer) Close() error {
	w.err = errFinished
	return w.sorter.close()
}
