package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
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

func Example_fields() {
	var file bytes.Buffer
	w, err := engine.NewWriter(engine.WriterOptions{
		Options: map[string]string{"text-fields": "title,body", "language": "german"},
		Store:   []string{"title", "url"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close() // discards the work unless WriteTo was reached

	err = w.AddFields(42,
		engine.Field{Name: "title", Text: "Bergseen"},
		engine.Field{Name: "body", Text: "Die Hohe Tatra hat über hundert."},
		engine.Field{Name: "url", Text: "https://example.org/42"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := w.WriteTo(&file); err != nil { // any io.Writer, front to back
		log.Fatal(err)
	}

	ctx, src := context.Background(), bytes.NewReader(file.Bytes())
	r, err := engine.Open(ctx, src, engine.ReaderOptions{}) // any io.ReaderAt; there is nothing to close
	if err != nil {
		log.Fatal(err)
	}
	q := query.ParseLenient(`+bergseen "hohe tatra"`, r) // or query.ParseJSON, or a Go value
	hits, err := r.Search(ctx, q, engine.SearchOptions{Limit: 20})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := r.Rows(ctx, hits[0].RowID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].RowID, rows[0].Text("url"))
	// Output: 42 https://example.org/42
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
	ctx, january := context.Background(), lakes()
	openFebruary := func(context.Context) (io.ReaderAt, error) { // such as os.Open or storage.Open
		return bytes.NewReader(table(nil, "Ice on the sea", "A frozen tarn").data), nil
	}
	shards, err := engine.NewShards([]engine.Shard{
		{Reader: january},
		{Name: "february", Open: openFebruary, Offset: 100_000, First: 100_000, Last: 199_999},
	}, engine.ShardOptions{SharedStatistics: true})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := shards.Search(ctx, query.AnyWord("", "tarn"), engine.SearchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].RowID, hits[1].RowID)
	// Output: 100001 0
}
