package main

import (
	"bytes"
	"context"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tarn/tarn/vector"
)

// vectorFile runs "vectorfile PATH METRIC", which writes an index of two rows.
func vectorFile(ts *testscript.TestScript, _ bool, args []string) {
	w, err := vector.NewWriter(context.Background(), vector.WriterOptions{Metric: vector.Metric(args[1])})
	ts.Check(err)
	ts.Check(w.Add(5, []float32{4, 1}))
	ts.Check(w.Add(7, []float32{2, 3}))
	var file bytes.Buffer
	_, err = w.WriteTo(&file)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), file.Bytes(), 0o666))
}
