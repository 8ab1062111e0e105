package segment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/tokenize"
)

const (
	// maxRowValues keeps the record of a stored row well below twice MaxRowBytes.
	maxRowValues = MaxRowBytes / 16
	// What a batch takes beside text and tokens: for a value, for each field of a row, and for the row.
	bytesPerValue, bytesPerField, bytesPerRow = 48, 8, 24
	// maxRowTokens keeps every position within 31 bits.
	maxRowTokens = 1 << 30
)

// A DuplicateRowError means that two rows were given the same id.
type DuplicateRowError struct {
	RowID int64
}

func (e *DuplicateRowError) Error() string { return fmt.Sprintf("row id %d is used twice", e.RowID) }

// Config is what a Builder needs to know. Zero numbers mean the defaults.
type Config struct {
	Options *tokenize.Options
	Stored  []string
	Threads int
	Memory  int64
	TempDir string
}

// A column says what becomes of the values with some name. Either number may be -1.
type column struct {
	field, stored int
}

// A Builder gathers rows and writes their archive. It belongs to one goroutine, and
// must be closed.
type Builder struct {
	Config
	ctx     context.Context
	cancel  context.CancelCauseFunc
	pool    *spill.Pool
	columns map[string]column
	budget  budget

	batch  *batch
	weight int64 // of all batches before it
	rows   int
	text   int64 // the bytes of all indexed values
	lastID int64
	idle   chan *inverter
	room   *semaphore.Weighted // for the weight of the work under way
	busy   sync.WaitGroup

	mu      sync.Mutex
	runs    []*run
	tooLong int64
}

// NewBuilder returns a builder that gives up when ctx ends.
func NewBuilder(ctx context.Context, config Config) (*Builder, error) {
	if config.Threads < 0 || config.Memory < 0 {
		return nil, errors.New("the number of threads and the memory budget cannot be negative")
	}
	if len(config.Stored) > MaxColumns {
		return nil, fmt.Errorf("%d stored columns are past the limit of %d", len(config.Stored), MaxColumns)
	}
	b := &Builder{Config: config, columns: make(map[string]column), lastID: -1}
	for i, field := range b.Options.Fields {
		b.columns[field.Name] = column{i, -1}
	}
	for i, name := range b.Stored {
		c, known := b.columns[name]
		if !known {
			c.field = -1
		} else if c.stored >= 0 {
			return nil, fmt.Errorf("the stored column %q is named twice", name)
		}
		b.columns[name] = column{c.field, i}
	}

	b.budget = newBudget(b.Memory, b.Threads)
	b.Threads = b.budget.threads
	b.pool = spill.NewPool(b.budget.pool, b.TempDir)
	b.room = semaphore.NewWeighted(b.budget.working)
	b.batch = b.newBatch()
	b.idle = make(chan *inverter, b.Threads)
	for range b.Threads {
		b.idle <- newInverter(b, b.NewRunWriter())
	}
	b.ctx, b.cancel = context.WithCancelCause(ctx)
	return b, nil
}

// Add takes a row. If it refuses the row itself, the builder stays usable.
func (b *Builder) Add(id int64, values []Value) error {
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	weight, err := b.check(id, values)
	if err != nil {
		return err
	}
	b.text += b.batch.add(id, values, b.columns, weight)
	b.rows, b.lastID = b.rows+1, id

	if b.batch.weight >= b.budget.batchWeight(b.weight) {
		return b.flush()
	}
	return nil
}

// check returns about how many bytes indexing a row takes, if it can be indexed.
func (b *Builder) check(id int64, values []Value) (weight int64, err error) {
	switch {
	case id < 0:
		return 0, fmt.Errorf("row id %d is negative", id)
	case id == b.lastID:
		return 0, &DuplicateRowError{id}
	case b.rows == MaxRows:
		return 0, fmt.Errorf("row %d is past the limit of %d rows in one archive", id, MaxRows)
	case len(values) > maxRowValues:
		return 0, fmt.Errorf("row %d has %d values, which is past the limit of %d", id, len(values), maxRowValues)
	}
	var size, tokens int64
	for _, v := range values {
		c, ok := b.columns[v.Name]
		if !ok {
			return 0, fmt.Errorf("row %d: %q is neither a text field nor a stored column; those are %s", id, v.Name, b.columnNames())
		}
		if size += int64(len(v.Text)); size > MaxRowBytes {
			return 0, fmt.Errorf("row %d is past the limit of %d MiB", id, MaxRowBytes>>20)
		}
		if c.field >= 0 {
			tokens += int64(b.Options.Fields[c.field].Analyzer.MaxTokens(len(v.Text))) + 1
		}
	}
	if tokens > maxRowTokens {
		return 0, fmt.Errorf("row %d could have %d tokens, which is past the limit of %d", id, tokens, maxRowTokens)
	}
	return size + 4*tokens + bytesPerValue*int64(len(values)) + bytesPerField*int64(len(b.Options.Fields)) + bytesPerRow, nil
}

func (b *Builder) columnNames() string {
	var names []string
	for name := range b.columns {
		names = append(names, fmt.Sprintf("%q", name))
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// flush hands the batch to an inverter.
func (b *Builder) flush() error {
	if len(b.batch.ids) == 0 {
		return context.Cause(b.ctx)
	}
	b.weight += b.batch.weight
	v, err := b.reserve(b.batch.weight)
	if err != nil {
		return err
	}
	b.batch, v.batch = v.batch, b.batch
	if err = b.start(v, v.invert); b.Threads == 1 {
		b.batch, v.batch = v.batch, b.batch // one batch's memory is enough
	}
	return err
}

// reserve waits for an idle inverter and for room for its work, so that work too large for a
// thread's share takes turns.
func (b *Builder) reserve(weight int64) (*inverter, error) {
	weight = min(weight, b.budget.working)
	if b.room.Acquire(b.ctx, weight) != nil {
		return nil, context.Cause(b.ctx)
	}
	v := <-b.idle
	v.reserved = weight
	return v, nil
}

// start begins the work of a reserved inverter. With one thread, it also finishes it.
func (b *Builder) start(v *inverter, work func() error) error {
	weight := v.reserved
	run := func() {
		if err := parallel.Guard(work); err != nil {
			b.cancel(err)
		}
		b.idle <- v
		b.room.Release(weight)
	}
	if b.Threads == 1 {
		run()
	} else {
		b.busy.Go(run)
	}
	return context.Cause(b.ctx)
}

func (b *Builder) addRun(r *run) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs, b.tooLong = append(b.runs, r), b.tooLong+r.tooLong
}

// TextBytes returns the size of the indexed values so far.
func (b *Builder) TextBytes() int64 { return b.text }

// TooLong returns how many bytes of text were dropped as over-long tokens so far.
func (b *Builder) TooLong() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tooLong
}

// Close stops all work, and frees the builder's memory and its temporary file.
func (b *Builder) Close() error {
	b.cancel(nil)
	b.busy.Wait()
	b.batch, b.idle, b.runs = nil, nil, nil
	return b.pool.Close()
}
