package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tarn/tarn/internal/tabletest"
)

// makeTable runs "maketable FOLDER TEXT...". The folder has the table's schema, and gets a first
// snapshot with a row for each text, as in tabletest.Sample. The row ids start at 100.
func makeTable(ts *testscript.TestScript, _ bool, args []string) {
	table := &tabletest.Table{Dir: ts.MkAbs(args[0]), NextRowID: 100}
	table.AppendSamples(args[1:]...)
}
