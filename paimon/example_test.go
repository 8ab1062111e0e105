package paimon_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/query"
)

func Example() {
	ctx := context.Background()
	location, remove := paimon.TemporaryTable()
	defer remove()

	_, err := paimon.CreateIndex(ctx, location, paimon.CreateOptions{
		CommitOptions:  paimon.CommitOptions{Column: "content", NoOtherWriters: true},
		ReadersUseTarn: true,
	})
	if err != nil {
		log.Panic(err)
	}

	table, err := paimon.Open(ctx, location, paimon.OpenOptions{})
	if err != nil {
		log.Panic(err)
	}
	index, err := table.Text(ctx, paimon.TextOptions{Column: "content"})
	if err != nil {
		log.Panic(err)
	}
	hits, err := index.Search(ctx, query.AnyWord("", "data lake"), engine.SearchOptions{Limit: 10})
	if err != nil {
		log.Panic(err)
	}
	rows, err := table.Rows(ctx, hits, "id", "content")
	if err != nil {
		log.Panic(err)
	}
	for _, row := range rows {
		fmt.Println(row.Text("id"), row.Text("content"))
	}
	// Output:
	// 1 A data lake holds tables of data.
	// 0 A tarn is a mountain lake.
}
