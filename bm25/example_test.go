package bm25_test

import (
	"fmt"

	"github.com/tarn/tarn/bm25"
	"github.com/tarn/tarn/query"
)

// Searches run through package engine, whose shards ask this before they share statistics.
func ExampleExpands() {
	fmt.Println(bm25.Expands(&query.Match{Text: "lake"}), bm25.Expands(&query.Prefix{Text: "lake"}))
	// Output: false true
}
