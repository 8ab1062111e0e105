package scalarindex

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/predicate"
)

// WriterOptions are those of package scalar, which describes them.
type WriterOptions struct {
	BlockSize        int
	Compression      string
	CompressionLevel int
	Memory           int64
	TempDir          string
}

// A Writer builds one index file from the values of rows 0, 1, 2 and so on.
type Writer struct {
	ctx    context.Context
	kind   Kind
	t      *keyType
	opts   WriterOptions
	sorter *sorter
	rows   int64
	nulls  *roaring64.Bitmap
	bounds predicate.Bounds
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
func NewWriter(ctx context.Context, kind Kind, t predicate.Type, opts WriterOptions) (*Writer, error) {
	if err := kind.Check(t); err != nil {
		return nil, err
	}
	if _, known := compressions[opts.Compression]; !known {
		return nil, unsupportedf("the compression %q; use none, zstd or lz4", opts.Compression)
	}
	if opts.BlockSize < 0 || opts.Memory < 0 {
		return nil, errors.New("scalar: the block size and the memory cannot be negative")
	}
	keys := &keyType{t}
	s := &sorter{t: keys, memory: cmp.Or(opts.Memory, 400<<20), tempDir: opts.TempDir, stopped: ctx.Err}
	return &Writer{ctx: ctx, kind: kind, t: keys, opts: opts, sorter: s, nulls: roaring64.New()}, nil
}

// Append adds the next row, whose value is null or of the writer's type.
func (w *Writer) Append(v predicate.Value) error {
	switch {
	case w.err != nil:
		return w.err
	case w.kind == RangeBitmap && w.rows == math.MaxInt32:
		return fmt.Errorf("scalar: a range bitmap holds at most %d rows", math.MaxInt32)
	case !v.Valid:
		w.nulls.Add(uint64(w.rows))
	case w.sorter.add(v, uint64(w.rows)):
		w.err = w.sorter.spill()
	}
	if w.rows++; w.rows%pageItems == 0 {
		w.err = cmp.Or(w.err, w.ctx.Err())
	}
	return w.err
}

// WriteTo writes the file, and finishes the writer.
func (w *Writer) WriteTo(dst io.Writer) (int64, error) {
	if w.err != nil {
		return 0, w.err
	}
	w.err = errFinished
	written := &output{w: dst}
	buffered := bufio.NewWriterSize(written, 256<<10)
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
	// The sort asks after the output as well, so that it stops at a full disk.
	w.sorter.stopped = func() error { return cmp.Or(out.err, w.ctx.Err()) }
	if out.fail(w.sorter.drain(e)); w.sorter.stopped() != nil {
		return written.size, w.sorter.stopped()
	}
	w.bounds = predicate.Bounds{Min: w.sorter.lowest, Max: w.sorter.highest, HasNulls: !w.nulls.IsEmpty()}
	if e.finish(w.nulls); out.err == nil {
		out.fail(buffered.Flush())
	}
	return written.size, out.err
}

// Meta returns what a manifest records of a BTree or bitmap file, once it is written.
func (w *Writer) Meta() []byte { return w.t.meta(w.bounds) }

// Close removes the temporary file.
func (w *Writer) Close() error {
	w.err = errFinished
	return w.sorter.close()
}
