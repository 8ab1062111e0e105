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

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/vector"
)

// warmUps is how many searches of all lists it takes to cache and sketch them.
const warmUps = 4

type request struct {
	Folder                          string
	Options                         vector.WriterOptions
	Searches                        []search
	Passes, ColdProbes, ColdQueries int
}

type search struct {
	Probes   int
	Filtered bool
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

// build keeps all rows in memory, as the peers do.
func (r request) build(ctx context.Context, rows [][]float32) []byte {
	r.Options.Memory = math.MaxInt64
	w := must(vector.NewWriter(ctx, r.Options))
	for id, row := range rows {
		check(w.Add(int64(id), row))
	}
	room := len(rows) * (r.Options.Dimension + 16) // so that growing the buffer is not timed
	if r.Options.Type == vector.Flat {
		room *= 4
	}
	file := bytes.NewBuffer(make([]byte, 0, room))
	must(w.WriteTo(file))
	return file.Bytes()
}

func open(ctx context.Context, file []byte) *vector.Reader {
	return must(vector.Open(ctx, bytes.NewReader(file), int64(len(file)), vector.ReaderOptions{Cache: archive.NewCache(math.MaxInt64)}))
}

func (r request) run(ctx context.Context, index *vector.Reader, queries [][]float32, opts vector.SearchOptions) run {
	best := run{math.Inf(1), make([][]int64, len(queries))}
	for range r.Passes {
		start := time.Now()
		for i, query := range queries {
			best.IDs[i] = best.IDs[i][:0]
			for _, hit := range must(index.Search(ctx, query, opts)) {
				best.IDs[i] = append(best.IDs[i], hit.RowID)
			}
		}
		best.Seconds = min(best.Seconds, time.Since(start).Seconds())
	}
	return best
}

func main() {
	var r request
	check(json.NewDecoder(os.Stdin).Decode(&r))
	ctx, rows, queries := context.Background(), r.vectors("rows"), r.vectors("queries")
	filter := roaring64.New()
	check(filter.UnmarshalBinary(must(os.ReadFile(filepath.Join(r.Folder, "filter")))))

	start := time.Now()
	file := r.build(ctx, rows)
	build := time.Since(start).Seconds()

	start = time.Now()
	for _, query := range queries[:r.ColdQueries] {
		must(open(ctx, file).Search(ctx, query, vector.SearchOptions{Probes: r.ColdProbes}))
	}
	cold := time.Since(start).Seconds() / float64(r.ColdQueries)

	index := open(ctx, file)
	for _, query := range queries[:warmUps] {
		must(index.Search(ctx, query, vector.SearchOptions{Probes: math.MaxInt}))
	}
	var runs []run
	for _, s := range r.Searches {
		opts := vector.SearchOptions{Probes: s.Probes}
		if s.Filtered {
			opts.PreFilter = filter
		}
		runs = append(runs, r.run(ctx, index, queries, opts))
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{"Build": build, "Cold": cold, "Runs": runs}))
}
