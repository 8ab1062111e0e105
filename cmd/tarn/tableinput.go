package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
)

// fitToTables sets the defaults for indexing a table: its own row ids and, unless -o names
// one archive, its own size of shard.
func (x *indexCommand) fitToTables(in *input.Input, paths []string) (err error) {
	tables := in.Tables()
	if len(tables) == 0 && x.part.given() {
		return usagef("--partition, --snapshot and --tag are for an INPUT that is a Paimon table")
	}
	alone := len(paths) == 1 && len(tables) == 1
	x.inputHasIDs = x.input.ID != "" || alone && tables[0].HasRowIDs() && x.firstID == 0
	if !alone || x.rowsPerShard > 0 || x.input.ID != "" || x.output == stdout || strings.HasSuffix(x.output, ".tarn") {
		return nil
	}
	x.rowsPerShard, err = tables[0].RowsPerShard()
	return err
}

// checkOutsideTables keeps the promise that indexing a table changes nothing in it.
func (x *indexCommand) checkOutsideTables(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if x.output != stdout && within(x.output, path) && paimon.IsTable(ctx, path) {
			return usagef("-o is inside the table %s, where Paimon may remove it; choose another place", displayName(path))
		}
	}
	return nil
}

func within(location, folder string) bool {
	path, local := storage.LocalPath(location)
	if !local {
		return strings.HasPrefix(location+"/", strings.TrimSuffix(folder, "/")+"/")
	}
	for path, _ = filepath.Abs(path); !input.Same(path, folder); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}
