package scalar

import (
	"context"
	"io"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
)

// A Kind is a format of index, under the name that Paimon's manifests give it.
type Kind string

const (
	// BTree lists the rows of each value in sorted blocks. It suits many distinct values.
	BTree Kind = "btree"
	// Bitmap has a bitmap for each value. It suits few distinct values.
	Bitmap Kind = "bitmap"
	// RangeBitmap has a bitmap for each bit of the values' ranks. It suits wide ranges.
	RangeBitmap Kind = "range-bitmap"
)

// ErrCorrupt means that an index is damaged, or is not of the given kind and type.
var ErrCorrupt = scalarindex.ErrCorrupt

// A Column is what an index is of. The files record neither its name nor its type.
type Column struct {
	Name string // by which predicates call it
	Type string // as in SQL, such as "BIGINT", "STRING", "DECIMAL(10, 2)" or "TIMESTAMP(3)"
}

// WriterOptions say how an index is built. The zero value gives Paimon's defaults.
type WriterOptions struct {
	// BlockSize is the size of a BTree's blocks (64 KiB), or of a dictionary's (16 KiB).
	BlockSize int
	// Compression is "none", "zstd" or "lz4", for the blocks of a BTree or bitmap index.
	Compression      string
	CompressionLevel int // of zstd
	// Memory bounds the sort, which overflows into a file in TempDir. Zero means 400 MiB. The
	// rows of one value, and all of a range bitmap with 4 bytes for each row, are held beside it.
	Memory  int64
	TempDir string
}

// A Writer builds one index file from the values of rows 0, 1, 2 and so on.
type Writer struct {
	index *scalarindex.Writer
	t     predicate.Type
}

// NewWriter starts an index, whose building stops when the context ends. It must be closed.
// A type that the kind cannot hold is errors.ErrUnsupported.
func NewWriter(ctx context.Context, kind Kind, column Column, opts WriterOptions) (*Writer, error) {
	t := predicate.TypeOf(column.Type)
	index, err := scalarindex.NewWriter(ctx, scalarindex.Kind(kind), t, scalarindex.WriterOptions(opts))
	if err != nil {
		return nil, err
	}
	return &Writer{index, t}, nil
}

// Add adds the next row, whose value is of a sort that a [Predicate] takes. One that does not
// fit the column is an error, and adds no row.
func (w *Writer) Add(value any) error {
	v, err := w.t.Value(value)
	if err != nil {
		return err
	}
	return w.index.Append(v)
}

// WriteTo writes the file, and finishes the writer.
func (w *Writer) WriteTo(dst io.Writer) (int64, error) { return w.index.WriteTo(dst) }

// Close removes the temporary file.
func (w *Writer) Close() error { return w.index.Close() }

// ReaderOptions say how an index is read.
type ReaderOptions struct {
	// Cache holds the decoded blocks. Nil means the one that the whole process shares.
	Cache *archive.Cache
}

// A Reader searches one index file. It holds nothing that needs closing.
type Reader struct {
	index  *scalarindex.Reader
	column string
}

// Open reads the directory of an index of so many bytes. A source that is an
// [archive.ContextReaderAt] has its reads cancelled with the context of each call.
func Open(ctx context.Context, kind Kind, column Column, src io.ReaderAt, size int64, opts ReaderOptions) (*Reader, error) {
	index, err := scalarindex.Open(ctx, scalarindex.Kind(kind), predicate.TypeOf(column.Type), src, size, scalarindex.ReaderOptions{Cache: opts.Cache})
	if err != nil {
		return nil, err
	}
	return &Reader{index, column.Name}, nil
}

// Where returns the rows that pass a predicate on the column. The bitmap is the caller's.
func (r *Reader) Where(ctx context.Context, p Predicate) (*roaring64.Bitmap, error) {
	return r.index.Where(ctx, r.column, predicate.Tree(p))
}
