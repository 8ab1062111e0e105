package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/tokenize"
)

// ErrFinished is the error of a Writer that was closed, or has tried to write.
var ErrFinished = errors.New("engine: the writer is finished")

var errNoNextID = errors.New("the next row id would be past the limit of 2^63 - 1")

// A DuplicateRowError means that two rows were given the id in its field RowID, an int64.
// Add returns one if the id repeats the one before it, and WriteTo finds all others.
type DuplicateRowError = segment.DuplicateRowError

// A Field is one value of a row.
type Field struct {
	// Name may repeat in a row. The value is indexed if this is among the option text-fields,
	// and stored if it is in [WriterOptions.Store].
	Name string
	Text string
	// Literal says that Text is JSON, such as a number, rather than a string.
	Literal bool
}

// WriterOptions say what a Writer indexes, and with what means.
type WriterOptions struct {
	// Options are the index's options, such as "tokenizer". The archive keeps them.
	Options map[string]string
	// Store names the columns that the archive keeps, for Reader.Rows.
	Store []string
	// Threads is how many cores to use. Zero means all. The archive does not depend on it.
	Threads int
	// Memory is the budget in bytes, 400 MiB if zero. The rest goes to a temporary file.
	Memory int64
	// TempDir is where that file goes. Empty means the system's folder.
	TempDir string
}

// WriterStats counts what a Writer has been given.
type WriterStats struct {
	Rows      int64
	TextBytes int64 // of the indexed fields
	// TooLongBytes were dropped as over-long tokens. It is complete after WriteTo.
	TooLongBytes int64
}

// A Writer builds one archive, and belongs to one goroutine. End it with WriteTo or Close.
type Writer struct {
	builder  *segment.Builder
	next     uint64 // the id of the next row appended
	rows     int64
	finished bool
}

// NewWriter returns a writer of an empty index.
func NewWriter(opts WriterOptions) (*Writer, error) {
	return NewWriterContext(context.Background(), opts)
}

// NewWriterContext is NewWriter for a writer that fails once ctx ends.
func NewWriterContext(ctx context.Context, opts WriterOptions) (*Writer, error) {
	options, err := tokenize.ParseOptions(opts.Options)
	if err != nil {
		return nil, err
	}
	builder, err := segment.NewBuilder(ctx, segment.Config{
		Options: options, Stored: slices.Clone(opts.Store), Threads: opts.Threads, Memory: opts.Memory, TempDir: opts.TempDir,
	})
	if err != nil {
		return nil, err
	}
	return &Writer{builder: builder}, nil
}

// Add adds a row to an index that has one field. Ids are 0 or more, and may come in any
// order and with gaps. The writer keeps no reference to the text.
func (w *Writer) Add(id int64, text string) error {
	fields := w.builder.Options.Fields
	if len(fields) > 1 {
		return fmt.Errorf("row %d: the index has %d text fields, so a row has to name its fields", id, len(fields))
	}
	return w.AddFields(id, Field{Name: fields[0].Name, Text: text})
}

// AddFields is Add for a row of any fields. A row that is refused leaves the writer as it was.
func (w *Writer) AddFields(id int64, fields ...Field) error {
	if w.finished {
		return ErrFinished
	}
	values := unsafe.Slice((*segment.Value)(unsafe.SliceData(fields)), len(fields)) // the compiler checks that they are alike
	if err := w.builder.Add(id, values); err != nil {
		return err
	}
	w.next, w.rows = max(w.next, uint64(id)+1), w.rows+1
	return nil
}

// Append is Add with the next id: 0 at first, and then one above the highest so far.
func (w *Writer) Append(text string) error {
	if w.next > math.MaxInt64 {
		return errNoNextID
	}
	return w.Add(int64(w.next), text)
}

// AppendFields is AddFields with the next id.
func (w *Writer) AppendFields(fields ...Field) error {
	if w.next > math.MaxInt64 {
		return errNoNextID
	}
	return w.AddFields(int64(w.next), fields...)
}

// AppendNull uses up the next id, and adds no row.
func (w *Writer) AppendNull() error {
	if w.finished {
		return ErrFinished
	}
	w.next++
	return nil
}

// Stats returns the writer's counters.
func (w *Writer) Stats() WriterStats {
	return WriterStats{Rows: w.rows, TextBytes: w.builder.TextBytes(), TooLongBytes: w.builder.TooLong()}
}

// WriteTo writes the archive from front to back. It finishes the writer, whether or not
// it succeeds. With no rows, it writes an archive that matches nothing.
func (w *Writer) WriteTo(out io.Writer) (n int64, err error) {
	if w.finished {
		return 0, ErrFinished
	}
	defer func() { err = cmp.Or(err, w.Close()) }()
	return w.builder.WriteTo(out)
}

// Close discards what has not been written. It does nothing to a finished writer.
func (w *Writer) Close() error {
	if w.finished {
		return nil
	}
	w.finished = true
	return w.builder.Close()
}
