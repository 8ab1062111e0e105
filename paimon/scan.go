package paimon

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/parquetfile"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/tablefile"
)

// Scan calls yield with each row, in the order of their ids, until it returns an error. The
// columns and their values are as in Rows. The row is only lent.
//
// A primary-key table must have deletion vectors, or the merge engine first-row. Its files of
// level 0 are then left out until they are compacted, as in Paimon.
func (t *Table) Scan(ctx context.Context, columns []string, yield func(id int64, row engine.Row) error) error {
	projection, err := t.project(columns)
	if err != nil {
		return t.blame(err)
	}
	ids, err := t.visibleRows(ctx)
	if err != nil {
		return t.blame(err)
	}
	return t.scanRows(ctx, projection, ids, yield)
}

// Count returns how many rows Scan gives. It reads no data file.
func (t *Table) Count(ctx context.Context) (int64, error) {
	ids, err := t.visibleRows(ctx)
	if err != nil {
		return 0, t.blame(err)
	}
	return int64(ids.GetCardinality()), nil
}

// scanRows reads some rows, all of which exist.
func (t *Table) scanRows(ctx context.Context, projection []*tablefile.Field, ids *roaring64.Bitmap, yield func(id int64, row engine.Row) error) error {
	s := t.newScanner(projection...)
	defer s.close()
	var row engine.Row
	cells := make([]tablefile.Cell, len(projection))
	return eachID(ctx, ids, func(id int64) (err error) {
		for i := range cells {
			if cells[i], err = readValue(ctx, s, i, id, (*tablefile.Cursor).Cell); err != nil {
				return err
			}
		}
		row = appendRow(row[:0], projection, cells, engine.Hit{RowID: id})
		return yield(id, row)
	})
}

// A valueReader is a method of a cursor, which takes a position in its file.
type valueReader[T any] func(*tablefile.Cursor, int64) (T, error)

// scanColumn reads one column of some rows, all of which exist.
func scanColumn[T any](ctx context.Context, t *Table, column *tablefile.Field, ids *roaring64.Bitmap, read valueReader[T], yield func(id int64, value T) error) error {
	s := t.newScanner(column)
	defer s.close()
	return eachID(ctx, ids, func(id int64) error {
		value, err := readValue(ctx, s, 0, id, read)
		if err != nil {
			return err
		}
		return yield(id, value)
	})
}

// idsAtOnce is how many rows are read between two looks at the context.
const idsAtOnce = 256

// scanScalars lends the values of one column of some rows, all of which exist, in batches.
func (t *Table) scanScalars(ctx context.Context, column *tablefile.Field, ids *roaring64.Bitmap, yield func(ids []uint64, values []predicate.Value) error) error {
	s := t.newScanner(column)
	defer s.close()
	c, values := &s.columns[0], make([]predicate.Value, idsAtOnce)
	return eachBatch(ctx, ids, func(batch []uint64) error {
		for at := 0; at < len(batch); {
			if err := s.moveTo(ctx, c, int64(batch[at])); err != nil {
				return err
			}
			end, _ := slices.BinarySearch(batch, uint64(c.last+1))
			done, err := c.cursor.Scalars(values[at:], batch[at:end], c.offset)
			if at += done; err != nil {
				return c.file.blame(column, int64(batch[at]), err)
			}
		}
		return yield(batch, values[:len(batch)])
	})
}

func eachBatch(ctx context.Context, ids *roaring64.Bitmap, do func(ids []uint64) error) error {
	batch := make([]uint64, idsAtOnce)
	for rest := ids.ManyIterator(); ; {
		n := rest.NextMany(batch)
		if n == 0 || ctx.Err() != nil {
			return ctx.Err()
		}
		if err := do(batch[:n]); err != nil {
			return err
		}
	}
}

func eachID(ctx context.Context, ids *roaring64.Bitmap, do func(id int64) error) error {
	return eachBatch(ctx, ids, func(batch []uint64) (err error) {
		for i := 0; i < len(batch) && err == nil; i++ {
			err = do(int64(batch[i]))
		}
		return err
	})
}

// A scanner reads some columns at rising ids. It has the files of one group open at a time.
type scanner struct {
	table   *Table
	group   *rowGroup
	open    map[*dataFile]*openFile
	columns []scannedColumn
}

type scannedColumn struct {
	*tablefile.Field
	last   int64 // the last id that the cursor answers for
	offset int64 // the id of its file's first row
	file   *openFile
	cursor *tablefile.Cursor // nil where the column was never written
}

func (t *Table) newScanner(columns ...*tablefile.Field) *scanner {
	s := &scanner{table: t, open: map[*dataFile]*openFile{}}
	for _, column := range columns {
		s.columns = append(s.columns, scannedColumn{Field: column, last: -1})
	}
	return s
}

func readValue[T any](ctx context.Context, s *scanner, column int, id int64, read valueReader[T]) (value T, err error) {
	c := &s.columns[column]
	if err := s.moveTo(ctx, c, id); err != nil {
		return value, err
	}
	if value, err = read(c.cursor, id-c.offset); err != nil {
		err = c.file.blame(c.Field, id, err)
	}
	return value, err
}

// moveTo gives a column the cursor that answers for an id.
func (s *scanner) moveTo(ctx context.Context, c *scannedColumn, id int64) (err error) {
	if id <= c.last {
		return nil
	}
	if s.group == nil || id > s.group.last {
		s.close()
		s.group = s.table.groupOf(id)
	}
	if key := s.table.partitions.keyOf(s.group, c.Field); key != nil {
		c.cursor, c.last = key.Cursor(), s.group.last
		return nil
	}
	f, rows := s.group.source(c.Field, id)
	c.cursor.Close()
	if c.cursor, c.last = nil, rows.last; f == nil {
		return nil
	}
	if c.file, c.offset = s.open[f], f.first; c.file == nil {
		if c.file, err = s.table.openData(ctx, f); err != nil {
			return err
		}
		s.open[f] = c.file
	}
	c.cursor, err = c.file.cursor(c.Field, parquetfile.Scan)
	return err
}

func (s *scanner) close() {
	for i := range s.columns {
		s.columns[i].cursor.Close()
		s.columns[i].cursor = nil
	}
	for _, f := range s.open {
		f.Close()
	}
	clear(s.open)
}
