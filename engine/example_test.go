package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/query"
)

func Example() {
	ctx := context.Background()
	w, err := engine.NewWriter(engine.WriterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	for _, text := range []string{"A tarn is a mountain lake", "Data lakes hold tables", "Rivers run to the sea"} {
		if err := w.Append(text); err != nil {
			log.Fatal(err)
		}
	}
	var file bytes.Buffer
	if _, err := w.WriteTo(&file); err != nil {
		log.Fatal(err)
	}

	r, err := engine.Open(ctx, bytes.NewReader(file.Bytes()), engine.ReaderOptions{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := r.Search(ctx, query.ParseLenient("mountain lakes", r), engine.SearchOptions{Limit: 10})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("row %d scores %.2f\n", hit.RowID, hit.Score)
	}
	// Output:
	// row 0 scores 1.51
	// row 1 scores 0.43
}

// lakes opens an archive of three rows, which it stores too.
func lakes() *engine.Reader {
	return table(nil, "A tarn is a mountain lake", "Data lakes hold tables", "Rivers run to the sea").Reader
}

func ExampleReader_Search_paging() {
	r, q := lakes(), query.AnyWord("", "lake sea")
	opts := engine.SearchOptions{Limit: 1, Deleted: roaring64.BitmapOf(0)}
	for {
		page, err := r.Search(context.Background(), q, opts)
		if err != nil {
			log.Fatal(err)
		}
		if len(page) == 0 {
			break
		}
		fmt.Println(page[0].RowID)
		opts.After = &page[len(page)-1]
	}
	// Output:
	// 2
	// 1
}

func ExampleReader_Highlighter() {
	ctx, r := context.Background(), lakes()
	h, err := r.Highlighter(ctx, query.AnyWord("", "lake table"))
	if err != nil {
		log.Fatal(err)
	}
	rows, err := r.Rows(ctx, 1)
	if err != nil {
		log.Fatal(err)
	}
	text := rows[0].Text("text")
	fmt.Println(highlight.Best(text, h.Spans("text", text), 80).HTML())
	// Output: Data <mark>lakes</mark> hold <mark>tables</mark>
}

func ExampleReader_Explain() {
	e, err := lakes().Explain(context.Background(), query.AnyWord("", "mountain lake"), 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f = %.2f + %.2f\n", e.Score, e.Parts[0].Score, e.Parts[1].Score)
	// Output: 1.51 = 1.02 + 0.49
}

func ExampleMerge() {
	ctx := context.Background()
	var file bytes.Buffer
	inputs := []engine.MergeInput{{Reader: lakes(), Deleted: roaring64.BitmapOf(0)}, {Reader: lakes(), Offset: 100}}
	if _, err := engine.Merge(ctx, &file, inputs, engine.BuildOptions{}); err != nil {
		log.Fatal(err)
	}
	r, err := engine.Open(ctx, bytes.NewReader(file.Bytes()), engine.ReaderOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Matches(ctx, query.AnyWord("", "lake"), engine.SearchOptions{}))
	// Output: {1,100,101} <nil>
}

func ExampleShards() {
	shards, err := engine.NewShards([]engine.Shard{
		{Name: "2025", Reader: lakes(), First: 0, Last: 2},
		{Name: "2026", Reader: lakes(), Offset: 3, First: 3, Last: 5},
	}, engine.ShardOptions{SharedStatistics: true})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := shards.Search(context.Background(), query.AnyWord("", "tarn"), engine.SearchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].RowID, hits[1].RowID)
	// Output: 0 3
}
