package paimon_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/query"
)

func Example() {
	ctx := context.Background()
	location, remove := sampleTable()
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

// sampleTable stands for a table that Flink, Spark or PyPaimon wrote. Row i has the id i and the
// vector [i, 1].
func sampleTable() (location string, remove func()) {
	location, err := os.MkdirTemp("", "tarn-example")
	if err != nil {
		log.Panic(err)
	}
	tabletest.Sample(location, "A tarn is a mountain lake.", "A data lake holds tables of data.", "Rivers run to the sea.")
	return location, func() { os.RemoveAll(location) }
}
