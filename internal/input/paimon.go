package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
)

// findTable opens a Paimon table once, so that every pass reads the same snapshot. Its size
// is in rows.
func (in *Input) findTable(ctx context.Context, location string) ([]*file, error) {
	table, err := paimon.Open(ctx, location, in.opts.Table)
	if err != nil {
		return nil, err
	}
	rows, err := table.Count(ctx)
	return []*file{{location: location, name: storage.Redact(location), size: rows, table: table}}, err
}

// Tables returns the Paimon tables among the inputs.
func (in *Input) Tables() (tables []*paimon.Table) {
	for _, f := range in.files {
		if f.table != nil {
			tables = append(tables, f.table)
		}
	}
	return tables
}

// readPaimon reads only the wanted columns. Unless a column gives the ids, a row has the table's.
func (s *scan) readPaimon(ctx context.Context, f *file) error {
	declared := f.table.Columns()
	if f.table.HasRowIDs() && slices.Contains(texts(s.catalog.asked.all), paimon.RowIDColumn) {
		declared = append(declared, paimon.Column{Name: paimon.RowIDColumn})
	}
	var names []string
	for _, column := range declared {
		names = append(names, column.Name)
	}
	columns, err := s.declare(names...)
	if err != nil {
		return err
	}
	wanted, projection := map[string]*column{}, []string{}
	for i, c := range columns {
		if declared[i].Text {
			if err := s.sawText(c); err != nil {
				return err
			}
		}
		if c.wanted() {
			wanted[names[i]], projection = c, append(projection, names[i])
		}
	}
	if s.surveying {
		s.rows += f.size
		return nil
	}
	if len(projection) == 0 {
		projection = []string{paimon.ScoreColumn} // which no file holds: the rows are still counted
	}

	var at int64
	s.place = func() string { return fmt.Sprintf("%s, row %d", f.name, at) }
	return f.table.Scan(ctx, projection, func(id int64, row engine.Row) error {
		at, s.row.ID = id, id
		size := 0
		for _, value := range row {
			if c := wanted[value.Name]; c != nil {
				size += len(value.Text)
				if err := s.add(c, value.Text, value.Literal); err != nil {
					return err
				}
			}
		}
		s.consumed.Add(1)
		return s.endRow(size)
	})
}
