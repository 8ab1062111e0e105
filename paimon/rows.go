package paimon

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/parquetfile"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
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
var scoreField, rowIDField = &tablefile.Field{ID: -1, Name: ScoreColumn}, &tablefile.Field{ID: -2, Name: RowIDColumn}

func (t *Table) project(names []string) (projection []*tablefile.Field, err error) {
	for i, f := range t.schema.Fields {
		if len(names) == 0 && !f.Type.Is("BLOB") {
			projection = append(projection, &t.schema.Fields[i])
		}
	}
	for _, name := range names {
		var f *tablefile.Field
		switch {
		case name == ScoreColumn:
			f = scoreField
		case name == RowIDColumn && t.HasRowIDs():
			f = rowIDField
		default:
			if f, err = t.schema.Column(name); err != nil {
				return nil, err
			}
		}
		if !slices.Contains(projection, f) {
			projection = append(projection, f)
		}
	}
	return projection, nil
}

func appendRow(row engine.Row, projection []*tablefile.Field, cells []tablefile.Cell, hit engine.Hit) engine.Row {
	for i, column := range projection {
		value := cells[i]
		switch column {
		case scoreField:
			value = tablefile.Cell{Text: strconv.FormatFloat(float64(hit.Score), 'g', -1, 32), Literal: true}
		case rowIDField:
			value = tablefile.Cell{Text: strconv.FormatInt(hit.RowID, 10), Literal: true}
		}
		if !value.Null {
			row = append(row, engine.Field{Name: column.Name, Text: value.Text, Literal: value.Literal})
		}
	}
	return row
}

// A run is some cells of one column of one file that lie near each other.
type run struct {
	column int
	rows   []int // indexes in the ids being looked up
}

// runGap is how many rows apart two cells are read side by side rather than by one cursor.
// Most writers end a page at 20,000 rows at the latest, so none is then decoded twice.
const runGap = 20_000

// A lookUp reads the cells of some rising ids.
type lookUp struct {
	projection []*tablefile.Field
	ids        []int64
	cells      [][]tablefile.Cell
	runs       map[*dataFile][]*run
}

func (t *Table) lookUp(ctx context.Context, projection []*tablefile.Field, ids []int64) ([][]tablefile.Cell, error) {
	l := &lookUp{projection, ids, make([][]tablefile.Cell, len(ids)), map[*dataFile][]*run{}}
	if err := l.plan(t); err != nil {
		return nil, err
	}
	files := slices.Collect(maps.Keys(l.runs))
	filesAtOnce, runsAtOnce := readsAtOnce, max(4, readsAtOnce/max(1, len(files)))
	if _, local := storage.LocalPath(t.location); local {
		// There is no latency to hide, and each run at once takes megabytes of fresh buffers.
		filesAtOnce = runtime.GOMAXPROCS(0)
		runsAtOnce = 1 + (filesAtOnce-1)/max(1, len(files))
	}
	return l.cells, parallel.Each(ctx, len(files), filesAtOnce, func(ctx context.Context, i int) error {
		file, err := t.openData(ctx, files[i])
		if err != nil {
			return err
		}
		defer file.Close()
		runs := l.runs[files[i]]
		return parallel.Each(ctx, len(runs), runsAtOnce, func(ctx context.Context, i int) error { return l.read(ctx, file, runs[i]) })
	})
}

func (l *lookUp) plan(t *Table) error {
	files, runs := make([]*dataFile, len(l.projection)), make([]*run, len(l.projection)) // each column's last
	for i, id := range l.ids {
		g := t.groupOf(id)
		if g == nil {
			return fmt.Errorf("row %d: %w", id, engine.ErrNoRow)
		}
		l.cells[i] = slices.Repeat([]tablefile.Cell{{Null: true}}, len(l.projection))
		for j, column := range l.projection {
			if key := t.partitions.keyOf(g, column); key != nil {
				l.cells[i][j] = key.Cell
				continue
			}
			f, _ := g.source(column, id)
			if f == nil {
				continue
			}
			if f != files[j] || id-l.ids[i-1] >= runGap {
				files[j], runs[j] = f, &run{column: j}
				l.runs[f] = append(l.runs[f], runs[j])
			}
			runs[j].rows = append(runs[j].rows, i)
		}
	}
	return nil
}

func (l *lookUp) read(ctx context.Context, file *openFile, r *run) error {
	column := l.projection[r.column]
	c, err := file.cursor(column, parquetfile.LookUp)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, i := range r.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if l.cells[i][r.column], err = c.Cell(l.ids[i] - file.first); err != nil {
			return file.blame(column, l.ids[i], err)
		}
	}
	return nil
}
