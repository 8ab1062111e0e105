package fuzz

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/scalar"
)

// FuzzTable puts other bytes in the place of one of a table's files, and reads the table.
func FuzzTable(f *testing.F) {
	table := tabletest.New(f.TempDir(), nil)
	table.Fields = append(table.Fields, tabletest.Record{"id": 3, "name": "emb", "type": tabletest.Record{"type": "ARRAY", "element": "FLOAT"}})
	table.Uncompressed = true
	table.WriteSchema()
	table.DeleteRows(table.AppendSamples("a lake", "", "hill"), false, 2)
	names := table.Files()
	for i, name := range names {
		f.Add(uint8(i), table.Read(name))
	}
	if rows, err := scanTable(f.Context(), table.Dir); rows != 2 || err != nil {
		f.Fatalf("the whole table gives %d rows, %v", rows, err)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if bytes.Contains(data, []byte(":/")) || bytes.Contains(data, []byte(`\`+"u00")) || bytes.Contains(data, []byte(`\/`)) {
			t.Skip("it may name a server")
		}
		name := names[int(which)%len(names)]
		defer table.Write(name, table.Read(name))
		table.Write(name, data)
		// A file may truly have billions of nulls, so the time is limited and is no failure.
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_ = faulttest.Bounded(t, name, 1<<30, func() error { _, err := scanTable(ctx, table.Dir); return err })
	})
}

func scanTable(ctx context.Context, location string) (rows int, err error) {
	table, err := paimon.Open(ctx, location, paimon.OpenOptions{})
	if err != nil {
		return 0, err
	}
	if _, err := table.Indexes(ctx); err != nil {
		return 0, err
	}
	splits, err := table.Plan(ctx, paimon.PlanOptions{Where: scalar.GreaterOrEqual("id", 0)})
	for i := 0; i < len(splits) && err == nil; i++ {
		err = splits[i].Scan(ctx, paimon.ScanOptions{}, func(engine.Row) error { rows++; return nil })
	}
	return rows, err
}
