package scalar_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/scalar"
)

func Example() {
	ctx, year := context.Background(), scalar.TypeOf("INT")
	w, err := scalar.NewWriter(ctx, scalar.BTree, year, scalar.WriterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	for _, v := range []scalar.Value{scalar.Int(2021), scalar.Int(1999), {}, scalar.Int(2024)} {
		if err := w.Append(v); err != nil {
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
	fmt.Println(index.Where(ctx, "year", predicate.Tree(scalar.Not(scalar.Less("year", 2020))))) // row 2 is null
	// Output: {0,3} <nil>
}

func ExampleParse() {
	fmt.Println(scalar.Parse("year between 2020 and 2024 or lang in ('en','de')"))
	// Output: year BETWEEN 2020 AND 2024 OR lang IN ('en', 'de') <nil>
}
