package paimon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tarn/tarn/engine"
)

// Names that a projection may have beside those of the table's columns.
const (
	ScoreColumn = "__paimon_search_score" // the hit's score
	RowIDColumn = "_ROW_ID"
)

// Rows returns some columns of the rows that a search found, in the hits' order. No columns
// means all but the BLOBs.
//
// A row leaves out its nulls. Numbers and booleans are literals, and so are nested values,
// as JSON. Times are in ISO 8601, and bytes in Base64.
func (t *Table) Rows(ctx context.Context, hits []engine.Hit, columns ...string) ([]engine.Row, error) {
	projection, err := t.project(columns)
	if err != nil {
		return nil, t.blame(err)
	}
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.RowID
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	cells, err := t.lookUp(ctx, projection, ids)
	if err != nil {
		return nil, t.blame(err)
	}
	rows := make([]engine.Row, len(hits))
	for i, hit := range hits {
		at, _ := slices.BinarySearch(ids, hit.RowID)
		rows[i] = appendRow(nil, projection, cells[at], hit)
	}
	return rows, nil
}

// Projection checks some names for Rows or Scan, and returns the columns that they stand for.
func (t *Table) Projection(columns ...string) ([]string, error) {
	projection, err := t.project(columns)
	names := make([]string, len(projection))
	for i, column := range projection {
		names[i] = column.Name
	}
	return names, t.blame(err)
}

// No file holds these.
var scoreField, rowIDField = &field{ID: -1, Name: ScoreColumn}, &field{ID: -2, Name: RowIDColumn}

func (t *Table) project(names []string) (projection []*field, err error) {
	for i, f := range t.schema.Fields {
		if len(names) == 0 && !f.Type.is("BLOB") {
			projection = append(projection, &t.schema.Fields[i])
		}
	}
	for _, name := range names {
		var f *field
		switch {
		case name == ScoreColumn:
			f = scoreField
		case name == RowIDColumn && t.HasRowIDs():
			f = rowIDField
		default:
			if f, err = t.schema.column(name); err != nil {
				return nil, err
			}
		}
		if !slices.Contains(projection, f) {
			projection = append(projection, f)
		}
	}
	return projection, nil
}

func appendRow(row engine.Row, projection []*field, cells []cell, hit engine.Hit) engine.Row {
	for i, column := range projection {
		value := cells[i]
		switch column {
		case scoreField:
			value = cell{text: strconv.FormatFloat(float64(hit.Score), 'g', -1, 32), literal: true}
		case rowIDField:
			value = cell{text: strconv.FormatInt(hit.RowID, 10), literal: true}
		}
		if !value.null {
			row = append(row, engine.Field{Name: column.Name, Text: value.text, Literal: value.literal})
		}
	}
	return row
}

// A run is some cells of one column of one file that lie near each other.
type run struct {
	file   *dataFile
	column int
	rows   []int // indexes in the ids being looked up
}

// runGap is how many rows apart two cells are read side by side rather than by one cursor.
// Writers end a page at 20,000 rows at the latest, so none is then decoded twice.
const runGap = 20_000

// lookUp reads the cells of some rising ids in two waves: the files' footers, then the pages.
func (t *Table) lookUp(ctx context.Context, projection []*field, ids []int64) ([][]cell, error) {
	cells := make([][]cell, len(ids))
	var runs []*run
	current, wanted := make([]*run, len(projection)), map[*dataFile]bool{}
	for i, id := range ids {
		g := t.groupOf(id)
		if g == nil {
			return nil, fmt.Errorf("row %d: %w", id, engine.ErrNoRow)
		}
		cells[i] = slices.Repeat([]cell{{null: true}}, len(projection))
		for j, column := range projection {
			f := g.source(column, id)
			if f == nil {
				continue
			}
			if r := current[j]; r == nil || r.file != f || id-ids[r.rows[len(r.rows)-1]] >= runGap {
				current[j], wanted[f] = &run{file: f, column: j}, true
				runs = append(runs, current[j])
			}
			current[j].rows = append(current[j].rows, i)
		}
	}

	// A few files at a time, so that many hits do not use up the file descriptors.
	for files := range slices.Chunk(slices.Collect(maps.Keys(wanted)), readsAtOnce) {
		own := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !slices.Contains(files, r.file) })
		if err := readRuns(ctx, files, own, projection, ids, cells); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func readRuns(ctx context.Context, files []*dataFile, runs []*run, projection []*field, ids []int64, cells [][]cell) error {
	open := make([]*openFile, len(files))
	defer func() {
		for _, f := range open {
			if f != nil {
				f.Close()
			}
		}
	}()
	err := inParallel(ctx, readsAtOnce, files, func(_ context.Context, i int, f *dataFile) (err error) {
		open[i], err = f.open(ctx, lookUpBuffer) // with the context that outlasts this wave
		return err
	})
	if err != nil {
		return err
	}
	return inParallel(ctx, readsAtOnce, runs, func(ctx context.Context, _ int, r *run) error {
		c, err := open[slices.Index(files, r.file)].cursor(projection[r.column])
		if err != nil {
			return err
		}
		defer c.close()
		for _, i := range r.rows {
			if cells[i][r.column], err = c.read(ids[i]); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
		return nil
	})
}
