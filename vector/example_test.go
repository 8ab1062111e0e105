package vector_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/tarn/tarn/vector"
)

func Example() {
	ctx := context.Background()
	w, err := vector.NewWriter(ctx, vector.WriterOptions{Type: vector.Flat, Metric: vector.Cosine})
	if err != nil {
		log.Fatal(err)
	}
	for id, v := range [][]float32{{1, 0}, {0, 1}, nil, {3, 4}} {
		if err := w.Add(int64(id), v); err != nil {
			log.Fatal(err)
		}
	}
	var file bytes.Buffer
	size, err := w.WriteTo(&file)
	if err != nil {
		log.Fatal(err)
	}

	r, err := vector.Open(ctx, bytes.NewReader(file.Bytes()), size, vector.ReaderOptions{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := r.Search(ctx, []float32{0, 2}, vector.SearchOptions{Limit: 2})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("row %d scores %.2f\n", hit.RowID, hit.Score)
	}
	// Output:
	// row 1 scores 1.00
	// row 3 scores 0.80
}
