// Timer is Tarn's side of vector_bench.py. It builds an index of the rows in a folder, times the
// queries there, and prints what it found as JSON.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/vector"
)

type request struct {
	Folder  string
	Options vector.WriterOptions
	Probes  []int
	Passes  int
}

// A run is the best of several passes over the queries.
type run struct {
	Seconds float64
	IDs     [][]int64
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (r request) vectors(name string) [][]float32 {
	data := must(os.ReadFile(filepath.Join(r.Folder, name)))
	values := make([]float32, len(data)/4)
	must(binary.Decode(data, binary.LittleEndian, values))
	return slices.Collect(slices.Chunk(values, r.Options.Dimension))
}

func main() {
	var r request
	check(json.NewDecoder(os.Stdin).Decode(&r))
	ctx, rows, queries := context.Background(), r.vectors("rows"), r.vectors("queries")

	start := time.Now()
	w := must(vector.NewWriter(ctx, r.Options))
	for id, row := range rows {
		check(w.Add(int64(id), row))
	}
	var file bytes.Buffer
	size := must(w.WriteTo(&file))
	build := time.Since(start).Seconds()

	index := must(vector.Open(ctx, bytes.NewReader(file.Bytes()), size, vector.ReaderOptions{Cache: archive.NewCache(math.MaxInt64)}))
	var runs []run
	for _, probes := range r.Probes {
		best := run{math.Inf(1), make([][]int64, len(queries))}
		for range r.Passes {
			start := time.Now()
			for i, query := range queries {
				best.IDs[i] = best.IDs[i][:0]
				for _, hit := range must(index.Search(ctx, query, vector.SearchOptions{Probes: probes})) {
					best.IDs[i] = append(best.IDs[i], hit.RowID)
				}
			}
			best.Seconds = min(best.Seconds, time.Since(start).Seconds())
		}
		runs = append(runs, best)
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{"Build": build, "Runs": runs}))
}
