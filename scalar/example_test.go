package scalar_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/tarn/tarn/scalar"
)

func Example() {
	ctx := context.Background()
	year := scalar.Column{Name: "year", Type: "INT"}
	w, err := scalar.NewWriter(ctx, scalar.BTree, year, scalar.WriterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	for _, value := range []any{2021, 1999, nil, 2024} {
		if err := w.Add(value); err != nil {
			log.Fatal(err)
		}
	}
	var file bytes.Buffer
	size, err := w.WriteTo(&file)
	if err != nil {
		log.Fatal(err)
	}

	index, err := scalar.Open(ctx, scalar.BTree, year, bytes.NewReader(file.Bytes()), size, scalar.ReaderOptions{})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := index.Where(ctx, scalar.Not(scalar.Less("year", 2020))) // row 2 is null
	fmt.Println(rows, err)
	// Output: {0,3} <nil>
}

func ExampleParse() {
	fmt.Println(scalar.Parse("year between 2020 and 2024 or lang in ('en','de')"))
	// Output: year BETWEEN 2020 AND 2024 OR lang IN ('en', 'de') <nil>
}

func ExampleIn() {
	languages := []string{"en", "it's"}
	fmt.Println(scalar.And(scalar.In("lang", languages...), scalar.Less("price", scalar.Number("19.99"))))
	// Output: lang IN ('en', 'it''s') AND price < 19.99
}
