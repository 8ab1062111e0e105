package engine_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// An archive in a file, with the errors left to a function that stops at one.
func Example_file() {
	ctx := context.Background()
	file, err := os.CreateTemp("", "*.tarn")
	check(err)
	defer os.Remove(file.Name())
	defer file.Close()

	w, err := engine.NewWriter(engine.WriterOptions{})
	check(err)
	check(w.Add(7, "A tarn is a mountain lake"))
	_, err = w.WriteTo(file)
	check(err)

	r, err := engine.Open(ctx, file, engine.ReaderOptions{})
	check(err)
	hits, err := r.Search(ctx, query.ParseLenient("mountain lakes", r), engine.SearchOptions{Limit: 10})
	check(err)
	fmt.Println(hits[0].RowID)
	// Output: 7
}
