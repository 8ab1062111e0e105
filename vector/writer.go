package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
)

// WriterOptions say which index to build. The zero value is a good one.
type WriterOptions struct {
	Type   Type   // Flat if empty
	Metric Metric // InnerProduct if empty, as in Paimon
	// Dimension is the length of every vector. Zero means that of the first.
	Dimension int
	// Lists is Paimon's nlist. Zero means a power of two near the square root of the number of
	// rows. An index has no more lists than rows, and at most MaxLists.
	Lists int
	// Subvectors is Paimon's pq.m: the bytes that PQ keeps of a row. It must divide the
	// dimension. Zero means the divisor that is nearest to a quarter of it.
	Subvectors int
	// Seed chooses the rows to train on.
	Seed uint64
	// Threads is how many cores to use. Zero means all. The index does not depend on it.
	Threads int
	// Memory is the budget in bytes for the vectors, 400 MiB if zero. The rest go to a temporary
	// file. The index does not depend on it.
	Memory int64
	// TempDir is where that file goes. Empty means the system's folder.
	TempDir string
}

const defaultMemory = 400 << 20

var errFinished = errors.New("vector: the writer is finished")

// A Writer builds one index. It must be finished, by WriteTo or Close.
type Writer struct {
	ctx   context.Context
	opts  WriterOptions // with the dimension, once that is known
	ids   []int64
	rows  *store // nil once the writer is finished
	spare []float32
}

// NewWriter returns a writer whose work stops when ctx ends.
func NewWriter(ctx context.Context, opts WriterOptions) (*Writer, error) {
	opts.Type, opts.Metric = cmp.Or(opts.Type, Flat), cmp.Or(opts.Metric, InnerProduct)
	opts.Threads = cmp.Or(opts.Threads, runtime.GOMAXPROCS(0))
	if err := opts.Type.Check(); err != nil {
		return nil, err
	}
	switch {
	case !slices.Contains(metrics, opts.Metric):
		return nil, fmt.Errorf("vector: the metric %q is not %s, %s or %s", opts.Metric, L2, InnerProduct, Cosine)
	case min(opts.Dimension, opts.Lists, opts.Subvectors, opts.Threads) < 0 || opts.Memory < 0:
		return nil, fmt.Errorf("vector: an option is negative: %+v", opts)
	case opts.Lists > MaxLists:
		return nil, fmt.Errorf("vector: an index is built with at most %d lists, not %d", MaxLists, opts.Lists)
	case opts.Subvectors > 0 && opts.Type != PQ:
		return nil, fmt.Errorf("vector: only %s has subvectors, not %s", PQ, opts.Type)
	case opts.Dimension > 0:
		if err := opts.checkDimension(opts.Dimension); err != nil {
			return nil, fmt.Errorf("vector: %w", err)
		}
	}
	return &Writer{ctx: ctx, opts: opts, rows: newStore(cmp.Or(opts.Memory, defaultMemory), opts.TempDir)}, nil
}

func (o *WriterOptions) checkDimension(dimension int) error {
	if dimension < 1 || dimension > MaxDimension {
		return fmt.Errorf("the dimension must be from 1 to %d, not %d", MaxDimension, dimension)
	}
	if o.Subvectors > 0 && dimension%o.Subvectors != 0 {
		return fmt.Errorf("%d dimensions do not divide into %d subvectors", dimension, o.Subvectors)
	}
	return nil
}

// Add copies a row's vector. A nil one is a null, and is skipped. Ids may come in any order, but
// only once each. A refused row leaves the writer as it was; any other error finishes it.
func (w *Writer) Add(id int64, vector []float32) error {
	if w.rows == nil {
		return errFinished
	}
	if vector == nil {
		return nil
	}
	dimension := cmp.Or(w.opts.Dimension, len(vector))
	if err := cmp.Or(w.opts.checkDimension(dimension), checkVector(vector, dimension)); err != nil {
		return fmt.Errorf("vector: row %d: %w", id, err)
	}
	if id < 0 {
		return fmt.Errorf("vector: row %d: an id cannot be negative", id)
	}
	if len(w.ids) == math.MaxInt32 {
		return fmt.Errorf("vector: row %d: an index holds at most %d rows", id, math.MaxInt32)
	}
	if w.opts.Metric == Cosine {
		w.spare = append(w.spare[:0], vector...)
		vector = w.spare
		normalize(vector)
	}
	if err := cmp.Or(w.ctx.Err(), w.rows.add(vector)); err != nil {
		return errors.Join(err, w.Close())
	}
	w.ids, w.opts.Dimension = append(w.ids, id), dimension
	return nil
}

// WriteTo trains the index, and then writes it from front to back. It finishes the writer,
// whether or not it succeeds.
func (w *Writer) WriteTo(out io.Writer) (int64, error) {
	if w.rows == nil {
		return 0, errFinished
	}
	b := &build{Writer: w, out: out}
	err := b.run()
	return b.written, cmp.Or(err, w.Close())
}

// Close discards what has not been written. It does nothing to a finished writer.
func (w *Writer) Close() error {
	if w.rows == nil {
		return nil
	}
	pool := w.rows.pool
	w.ids, w.rows = nil, nil
	return pool.Close()
}

// defaultLists follows paimon-vindex: the power of two nearest to the square root of the rows,
// but with 64 rows or more for each list.
func defaultLists(rows int) int {
	lists := 1
	for 1.5*float64(lists) < math.Sqrt(float64(rows)) && 2*lists*64 <= rows {
		lists *= 2
	}
	return lists
}

// defaultSubvectors follows paimon-vindex too. Of two divisors that are as near, it takes the larger.
func defaultSubvectors(dimension int) int {
	gap := func(n int) int { return max(4*n-dimension, dimension-4*n) }
	best := 1
	for n := 2; n <= dimension; n++ {
		if dimension%n == 0 && gap(n) <= gap(best) {
			best = n
		}
	}
	return best
}
