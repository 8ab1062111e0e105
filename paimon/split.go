package paimon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/scalar"
)

const splitVersion = 1

// A Split is a part of a query that any machine can run alone. It names all the files that it
// needs, so it gives the same rows, in the same order, whatever is committed later.
type Split struct {
	line  splitLine
	where scalar.Predicate
}

type splitLine struct {
	Version   int                    `json:"split"`
	Table     string                 `json:"table"`
	Snapshot  int64                  `json:"snapshot"`
	Schema    int64                  `json:"schema"`
	Where     string                 `json:"where"` // a literal is read as its column's type, so none is rounded
	Columns   []string               `json:"columns,omitempty"`
	Rows      [2]int64               `json:"rows"` // the first and last id
	Files     []*tablefile.DataEntry `json:"files"`
	Deletions []tablefile.IndexEntry `json:"deletions,omitempty"`
	indexUse
}

// Columns returns the names of the columns that Scan gives. The caller must not change them.
func (s *Split) Columns() []string { return s.line.Columns }

// MarshalJSON returns the split as one line, without its end.
func (s *Split) MarshalJSON() ([]byte, error) { return json.Marshal(s.line) }

// UnmarshalJSON is ParseSplit, for a split that is a part of other JSON.
func (s *Split) UnmarshalJSON(line []byte) error {
	parsed, err := ParseSplit(line)
	if err == nil {
		*s = *parsed
	}
	return err
}

// ParseSplit reads what MarshalJSON wrote. It touches no file.
func ParseSplit(line []byte) (*Split, error) {
	s := new(Split)
	err := json.Unmarshal(line, &s.line)
	if s.line.Version > splitVersion {
		return nil, tablefile.Unsupportedf("the split has version %d, and this Tarn runs version %d; use one Tarn throughout", s.line.Version, splitVersion)
	}
	if err == nil {
		err = s.line.check()
	}
	if err == nil {
		var tree predicate.Tree
		tree, err = predicate.Restore(s.line.Where)
		s.where = scalar.Predicate(tree)
	}
	if err != nil {
		return nil, fmt.Errorf("this is not a split from 'tarn table plan': %w", err)
	}
	return s, nil
}

func (l *splitLine) check() error {
	if l.Version != splitVersion || l.Table == "" || len(l.Files) == 0 {
		return errors.New("it lacks its version, its table or its files")
	}
	for _, e := range l.Files {
		if e == nil {
			return errors.New("a file is null")
		}
		if err := e.File.Check(); err != nil {
			return err
		}
	}
	spans := [][2]int64{l.Rows}
	for _, x := range l.Indexes {
		spans = append(spans, x.Covered...)
		for _, e := range x.Files {
			if e.Global == nil {
				return fmt.Errorf("the index file %q lacks its rows", e.Name)
			}
			spans = append(spans, [2]int64{e.Global.First, e.Global.Last})
		}
	}
	for _, s := range spans {
		if s[0] < 0 || s[1] < s[0] || s[1] >= tablefile.MaxRowID {
			return fmt.Errorf("it cannot have the rows %d to %d", s[0], s[1])
		}
	}
	return nil
}

// ScanOptions say how a split is run.
type ScanOptions struct {
	// Skip resumes a scan that has given so many rows.
	Skip int64
	// Cache is as in engine.ReaderOptions.
	Cache *archive.Cache
}

// Scan calls yield with each row of the split that passes, until it returns an error. The row
// is only lent, and its values are as in Rows. If a file has gone, the error is fs.ErrNotExist.
func (s *Split) Scan(ctx context.Context, opts ScanOptions, yield func(engine.Row) error) error {
	t, rows, err := s.passing(ctx, opts)
	if err != nil {
		return s.blame(err)
	}
	projection, err := t.project(s.line.Columns)
	if err != nil {
		return s.blame(err)
	}
	return s.blame(t.scanRows(ctx, projection, rows, func(_ int64, row engine.Row) error { return yield(row) }))
}

// Count returns how many rows Scan gives. It reads no data that an index answers for.
func (s *Split) Count(ctx context.Context, opts ScanOptions) (int64, error) {
	_, rows, err := s.passing(ctx, opts)
	if err != nil {
		return 0, s.blame(err)
	}
	return int64(rows.GetCardinality()), nil
}

func (s *Split) blame(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("a file of snapshot %d has gone, so plan again, or tag a snapshot to keep it: %w", s.line.Snapshot, err)
	}
	return err
}

// passing returns the split's part of its table, and the rows of it to give.
func (s *Split) passing(ctx context.Context, opts ScanOptions) (t *Table, rows *roaring64.Bitmap, err error) {
	if t, err = s.line.open(ctx); err != nil {
		return nil, nil, (&Table{location: s.line.Table}).blame(err)
	}
	filter, err := t.bind(s.where)
	if err != nil {
		return nil, nil, err
	}
	if rows, err = t.visibleRows(ctx); err != nil {
		return nil, nil, err
	}
	if t.HasRowIDs() { // other tables number the rows of the split's files anew
		rows = span{s.line.Rows[0], s.line.Rows[1]}.of(rows)
	}
	selected := &selection{Table: t, indexUse: s.line.indexUse, filter: filter, groups: t.groups, cache: opts.Cache}
	if rows, err = selected.passing(ctx, rows); err != nil || opts.Skip == 0 {
		return t, rows, err
	}
	last, err := rows.Select(uint64(opts.Skip - 1))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot skip %d rows of a split that has %d", opts.Skip, rows.GetCardinality())
	}
	rows.RemoveRange(0, last+1)
	return t, rows, nil
}

// open reads only schemas, which Paimon never changes or expires.
func (l *splitLine) open(ctx context.Context) (t *Table, err error) {
	t = &Table{location: l.Table, snapshot: &tablefile.Snapshot{ID: l.Snapshot}, everyIndex: l.Deletions}
	schemas := newLoader(l.Table)
	if t.schema, err = schemas.schema(ctx, l.Schema); err != nil {
		return nil, err
	}
	if t.partitions, err = newPartitions(t.schema, nil); err != nil {
		return nil, err
	}
	return t, t.arrange(ctx, schemas, l.Files)
}
