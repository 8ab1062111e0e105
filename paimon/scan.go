package paimon

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
)

// Scan calls yield with each row, in the order of their ids, until it returns an error. The
// columns and their values are as in Rows. The row is only lent.
//
// A primary-key table must have deletion vectors. Its files of level 0 are then left out
// until they are compacted, as in Paimon.
func (t *Table) Scan(ctx context.Context, columns []string, yield func(id int64, row engine.Row) error) error {
	projection, err := t.project(columns)
	if err != nil {
		return t.blame(err)
	}
	ids, err := t.visibleRows(ctx)
	if err != nil {
		return t.blame(err)
	}
	var row engine.Row
	return t.scan(ctx, projection, ids, func(id int64, cells []cell) error {
		row = appendRow(row[:0], projection, cells, engine.Hit{RowID: id})
		return yield(id, row)
	})
}

// Count returns how many rows Scan gives. It reads no data file.
func (t *Table) Count(ctx context.Context) (int64, error) {
	ids, err := t.visibleRows(ctx)
	if err != nil {
		return 0, t.blame(err)
	}
	return int64(ids.GetCardinality()), nil
}

// visibleRows returns the rows that a plain read by Paimon gives.
func (t *Table) visibleRows(ctx context.Context) (*roaring64.Bitmap, error) {
	ids, err := t.liveRows(ctx)
	if err != nil || !t.schema.hasPrimaryKey() {
		return ids, err
	}
	for _, g := range t.groups {
		f := g.files[0]
		if !t.schema.enabled(optionDeletionVectors) || f.Level == 0 && t.schema.enabled("deletion-vectors.merge-on-read") || f.Level > 0 && f.Retractions > 0 {
			return nil, unsupportedf("Tarn does not merge the versions of a key; set %s = true, and compact the table fully", optionDeletionVectors)
		}
		if f.Level == 0 {
			ids.AndNot(f.bitmap())
		}
	}
	return ids, nil
}

// scan reads the cells of some rows, all of which exist.
func (t *Table) scan(ctx context.Context, projection []*field, ids *roaring64.Bitmap, yield func(id int64, cells []cell) error) error {
	var s *groupScan
	defer func() { s.close() }()
	cells := make([]cell, len(projection))
	for next := range roaring64.Values(ids) {
		id := int64(next)
		if s == nil || id > s.last {
			s.close()
			s = &groupScan{rowGroup: t.groupOf(id), open: map[*dataFile]*openFile{}, cursors: make([]*cursor, len(projection))}
		}
		err := ctx.Err()
		for i := 0; i < len(projection) && err == nil; i++ {
			cells[i], err = s.read(ctx, i, projection[i], id)
		}
		if err == nil {
			err = yield(id, cells)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A groupScan holds the files that a scan has open, and a cursor for each column.
type groupScan struct {
	*rowGroup
	open    map[*dataFile]*openFile
	cursors []*cursor
}

func (s *groupScan) read(ctx context.Context, i int, column *field, id int64) (value cell, err error) {
	f := s.source(column, id)
	if f == nil {
		return cell{null: true}, nil
	}
	if c := s.cursors[i]; c == nil || c.file.dataFile != f {
		if s.open[f] == nil {
			file, err := f.open(ctx, scanBuffer)
			if err != nil {
				return cell{}, err
			}
			s.open[f] = file
		}
		c.close()
		if s.cursors[i], err = s.open[f].cursor(column); err != nil {
			return cell{}, err
		}
	}
	return s.cursors[i].read(id)
}

func (s *groupScan) close() {
	if s == nil {
		return
	}
	for _, c := range s.cursors {
		c.close()
	}
	for _, f := range s.open {
		f.Close()
	}
}
